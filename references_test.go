package ravel_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

// referenceStores returns a folder with the repositories v1 and v2, and references in Parquet.
func referenceStores(t *testing.T) string {
	archive, err := zip.OpenReader("storage/internal/references/testdata/stores.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	folder := t.TempDir()
	if err := os.CopyFS(folder, archive); err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(folder)
}

func TestSetsOfRepositories(t *testing.T) {
	engine, folder := ravel.New(ravel.Options{AllowPaths: true}), referenceStores(t)
	defer engine.Close()
	sql := "SELECT sum(n) FROM read('" + folder + "/v{spec}', branch = 'fix') WHERE spec IN ('1', '2')"
	if rows, err := enginetest.Rows(t.Context(), engine, sql); !slices.Equal(rows, []string{"812"}) { // 100 to 103, twice
		t.Errorf("got %q, %v", rows, err)
	}
	if _, err := engine.Split(t.Context(), 2, sql); !errors.Is(err, ravel.ErrUnsupported) || !strings.Contains(err.Error(), "several Icechunk") {
		t.Errorf("the split gave %v", err)
	}
	_, err := enginetest.Rows(t.Context(), engine, "SELECT sum(n) FROM read('"+folder+"/{v1,parquet}', tag = 'v1')")
	if !errors.Is(err, ravel.ErrQuery) || !strings.Contains(err.Error(), "parquet is not an Icechunk repository") {
		t.Errorf("a set with another format gave %v", err)
	}
}

func TestMissingPartOfReferencesIsNamed(t *testing.T) {
	engine, folder := ravel.New(ravel.Options{AllowPaths: true}), referenceStores(t)
	defer engine.Close()
	if err := errors.Join(os.WriteFile(folder+"/raw.bin", make([]byte, 64), 0o600), os.Remove(folder+"/parquet/n/refs.1.parq")); err != nil {
		t.Fatal(err)
	}
	result, err := engine.Query(t.Context(), "SELECT sum(n) FROM '"+folder+"/parquet'")
	if err != nil {
		t.Fatal(err)
	}
	defer result.Release()
	if _, err := golden.Rows(result); err != nil || !strings.Contains(strings.Join(result.Warnings(), "\n"), "n/refs.1.parq is missing") {
		t.Errorf("got %v and the warnings %q", err, result.Warnings())
	}
}

func TestTasksReadTheSnapshotThatWasSplit(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, quoted := range []bool{true, false} {
		folder := referenceStores(t)
		engine, from := ravel.New(ravel.Options{AllowPaths: true}), "d"
		defer engine.Close()
		if repository := folder + "/v1"; quoted {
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
