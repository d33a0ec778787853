package ravel_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel"
)

func TestTasksReadTheSnapshotThatWasSplit(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	archive, err := zip.OpenReader("storage/internal/references/testdata/stores.zip")
	check(err)
	defer archive.Close()
	for _, quoted := range []bool{true, false} {
		folder := t.TempDir()
		check(os.CopyFS(folder, archive))
		engine, from := ravel.New(ravel.Options{AllowPaths: true}), "d"
		defer engine.Close()
		if repository := filepath.ToSlash(folder) + "/v1"; quoted {
			from = "'" + repository + "'"
		} else {
			check(engine.Register(t.Context(), from, repository))
		}
		tasks, err := engine.Split(t.Context(), 2, "SELECT CAST(sum(n) AS BIGINT) FROM "+from)
		check(err)
		moved, err := os.ReadFile(folder + "/v1/refs/branch.fix/ref.json")
		check(err)
		check(os.WriteFile(folder+"/v1/refs/branch.main/ref.json", moved, 0o600))

		results, last := make([]bytes.Buffer, len(tasks)), len(tasks)-1
		inputsOf := func(task ravel.Task) (inputs []io.ReadSeeker) {
			for _, i := range task.Inputs {
				inputs = append(inputs, bytes.NewReader(results[i].Bytes()))
			}
			return inputs
		}
		for i, task := range tasks[:last] {
			_, err := engine.RunTask(t.Context(), task.Spec, &results[i], inputsOf(task)...)
			check(err)
		}
		result, err := engine.Merge(t.Context(), tasks[last].Spec, inputsOf(tasks[last])...)
		check(err)
		if !result.Next() || result.RecordBatch().Column(0).(*array.Int64).Value(0) != 399*400/2 {
			t.Errorf("%s: the sum is not that of 0 to 399; %v", from, result.Err())
		}
		result.Release()
	}
}
