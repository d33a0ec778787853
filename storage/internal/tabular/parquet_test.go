package tabular_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage"
)

var encodedFiles = []string{"plain.parquet", "dictionary.parquet", "deltas.parquet", "streams.parquet"}

func TestParquetEncodingsAndCodecs(t *testing.T) {
	var columns []string
	add := func(head string, text func(n int64) any) {
		values := make([]string, 600) // as in testdata/make_tables.py
		for i := range values {
			if values[i] = fmt.Sprint(text(int64(i*7919%1009 - 500))); i%11 == 3 {
				values[i] = "NULL"
			}
		}
		columns = append(columns, head+": "+strings.Join(values, "|"))
	}
	add("i32 INTEGER", func(n int64) any { return n })
	add("i64 BIGINT", func(n int64) any { return n << 54 })
	add("f64 DOUBLE", func(n int64) any { return fmt.Sprint(n, ".0") })
	add("fixed DOUBLE", func(n int64) any { return strings.TrimSuffix(fmt.Sprintf("%.2f", float64(n)/4), "0") })
	add("text VARCHAR", func(n int64) any { return fmt.Sprint("n", n) })
	add("flag BOOLEAN", func(n int64) any { return n > 0 })
	for _, name := range encodedFiles {
		t.Run(name, func(t *testing.T) { expect(t, mustOpen(t, fixture(t, name)), strings.Join(columns, "; ")) })
	}
}

func TestParquetChecksums(t *testing.T) {
	damaged := strings.Replace(fixture(t, "plain.parquet"), "n356", "n357", 1)
	if _, err := renderAll(mustOpen(t, damaged)); !errors.Is(err, fault.ErrCorrupt) || !strings.Contains(err.Error(), `column "text": the checksum`) {
		t.Errorf("got %v", err)
	}
}

func TestWholeDecimalsStayDistinct(t *testing.T) {
	for names, want := range map[string]string{
		"short-ids.parquet":                "id DOUBLE: 7.0|NULL",
		"short-ids.parquet ids.parquet":    "id BIGINT: 7|NULL|9007199254740993|-9223372036854775808|NULL",
		"unsigned-ids.parquet":             "id UBIGINT: 18446744073709551615|NULL",
		"ids.parquet unsigned-ids.parquet": "id VARCHAR: 9007199254740993|-9223372036854775808|NULL|18446744073709551615|NULL",
		"long-ids.parquet":                 "id VARCHAR: 1000000000000000000000000000001|NULL",
		"ids.arrow":                        "id UBIGINT: 9007199254740993|18446744073709551615|NULL",
	} {
		var contents []string
		for name := range strings.FieldsSeq(names) {
			contents = append(contents, fixture(t, name))
		}
		expect(t, mustOpen(t, contents...), want)
	}
}

func TestParquetSummariesAreNotRows(t *testing.T) {
	files := fstest.MapFS{}
	for _, name := range []string{"_common_metadata", "_metadata", "whole.parquet"} {
		files[name] = &fstest.MapFile{Data: []byte(fixture(t, name))}
	}
	dataset, err := storage.NewOpener("").Open(context.Background(), "*", files, nil) //nolint:staticcheck // the released way to open must keep working
	if err != nil {
		t.Fatal(err)
	}
	expect(t, dataset, "x BIGINT: 1|NULL; y VARCHAR: a|b")
	if _, err := open("", fixture(t, "_metadata")); !errors.Is(err, fault.ErrQuery) || !strings.Contains(err.Error(), "describes other") {
		t.Errorf("got %v", err)
	}
}

func TestDeepParquetFooterIsRefused(t *testing.T) {
	footer := strings.Repeat("\xfc", 0x1000) // structures within structures, in a field of no known number
	if _, err := open("", "PAR1\x00"+footer+"\x00\x10\x00\x00PAR1"); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func FuzzParquet(f *testing.F) {
	for _, name := range append([]string{"types.parquet", "types-v2.parquet", "int96.parquet", "duckdb.parquet", "unsigned-ids.parquet"}, encodedFiles...) {
		f.Add([]byte(fixture(f, name)))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		dataset, err := open("", string(content))
		if err == nil && dataset.Tables[0].Cells() < 1e6 {
			for _, v := range dataset.Variables {
				for i := 0; v.Extent != nil && i < v.Chunks[0].Count(); i++ {
					v.Extent(i)
				}
			}
			_, err = renderAll(dataset)
		}
		if errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		}
	})
}
