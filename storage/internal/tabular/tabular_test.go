package tabular_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/tabular"
)

func TestTypes(t *testing.T) {
	want := []string{
		"flag BOOLEAN: true|NULL|false", "i8 TINYINT: -128|NULL|127", "u32 UINTEGER: 0|NULL|4294967295",
		"u64 UBIGINT: 0|NULL|18446744073709551615", "half FLOAT: 1.5|NULL|5.9604645e-08", "depth DOUBLE: 0.1|NULL|-2.5",
		"price DOUBLE: -12.34|NULL|1.2345678901234567e+19", "tags !", "point !", "name VARCHAR: Zürich|NULL|",
		"kind VARCHAR: a|NULL|b", "day DATE: 1969-12-31|NULL|2020-02-29",
		"at TIMESTAMP: 1969-12-31 12:00:00.25|NULL|1969-12-31 12:00:00.25", "step INTERVAL: 01:00:00|NULL|-00:01:00",
		"clock INTERVAL: 01:02:03|NULL|00:00:00", "model TIMESTAMP(360_day): 1970-02-30 00:00:00|NULL|1970-01-01 00:00:00",
		"nothing NULL: NULL|NULL|NULL",
	}
	for _, name := range []string{"types.parquet", "types-v2.parquet", "types.arrow", "types.arrows"} {
		columns := mustOpen(t, fixture(t, name)).Tables[0].Columns
		for i, want := range want {
			got, err := render(columns[i])
			if errors.Is(columns[i].Unsupported, fault.ErrUnsupported) {
				got = columns[i].Name + " !"
			}
			if got != want {
				t.Errorf("%s: got %s (%v), want %s", name, got, err, want)
			}
		}
		if units := columns[5].Attrs.Text("units"); units != "m" {
			t.Errorf("%s: the units are %q", name, units)
		}
	}
	expect(t, mustOpen(t, fixture(t, "int96.parquet")), want[12])
	expect(t, mustOpen(t, fixture(t, "duckdb.parquet")), "small DOUBLE: -1.25; large DOUBLE: 1.25; id VARCHAR: 00112233-4455-6677-8899-aabbccddeeff")
	expect(t, mustOpen(t, fixture(t, "whole.parquet"), fixture(t, "fraction.parquet")), "x DOUBLE: 1.0|NULL|2.5; y VARCHAR: a|b|NULL")
	if rows := mustOpen(t, fixture(t, "empty.parquet")).Tables[0].Cells(); rows != 0 {
		t.Errorf("an empty file has %v rows", rows)
	}
}

const longRows = 300_000

// longRow is as in testdata/make_tables.py.
func longRow(i int) (n int, word string) {
	if i%7 == 0 {
		return i / 1000, ""
	}
	return i / 1000, fmt.Sprint("w", i/50000)
}

func longTables(t testing.TB) map[string]string {
	text := []byte("n,word\r\n")
	for i := range longRows {
		n, word := longRow(i)
		text = fmt.Appendf(text, "%d,%q\r\n", n, word)
	}
	return map[string]string{
		"csv": string(text), "gzip": gzipped(string(text)),
		"parquet": fixture(t, "long.parquet"), "arrow": fixture(t, "long.arrow"), "arrows": fixture(t, "long.arrows"),
	}
}

func checkLongBlock(t *testing.T, dataset *grid.Dataset, i int) {
	var numbers, words vec.Vector
	if err := errors.Join(readBlock(dataset.Variables[0], i, &numbers), readBlock(dataset.Variables[1], i, &words)); err != nil {
		t.Error(err)
		return
	}
	first := dataset.Variables[0].Chunks[0].Chunk(i).Lo
	for row := 0; row < numbers.Len(); row += 5 {
		if n, word := longRow(first + row); numbers.Value(row).Int != int64(n) || words.Value(row).Text != word || words.IsNull(row) != (word == "") {
			t.Errorf("row %d is %s, %s", first+row, numbers.Value(row), words.Value(row))
			return
		}
	}
}

func TestBlocksCanBeReadInAnyOrderAtOnce(t *testing.T) {
	for name, content := range longTables(t) {
		t.Run(name, func(t *testing.T) {
			dataset := mustOpen(t, content)
			edges := dataset.Variables[0].Chunks[0]
			if edges.Len != longRows || edges.Count() < 3 {
				t.Fatalf("%d rows in %d blocks", edges.Len, edges.Count())
			}
			var workers sync.WaitGroup
			for seed := range uint64(3) {
				workers.Go(func() {
					order := rand.New(rand.NewPCG(seed, 0)).Perm(edges.Count())
					if seed == 0 {
						slices.Sort(order)
					}
					for _, i := range order {
						checkLongBlock(t, dataset, i)
					}
				})
			}
			workers.Wait()
		})
	}
}

func TestDamageIsAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"types.parquet", "types.arrow", "types.arrows"} {
		content := fixture(t, name)
		if _, err := open("", content[:len(content)-20]); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%s, cut short: %v", name, err)
		}
		for range 200 {
			damaged := []byte(content)
			damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			dataset, err := open("", string(damaged))
			if err == nil {
				_, err = renderAll(dataset)
			}
			if errors.Is(err, fault.ErrInternal) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestChangedCSVIsRefused(t *testing.T) {
	content := []byte("n\n12\n")
	dataset, err := openIn(fstest.MapFS{"f": {Data: content}}, "f", nil)
	if err != nil {
		t.Fatal(err)
	}
	content[2] = 'x'
	if _, err := renderAll(dataset); !errors.Is(err, fault.ErrIO) {
		t.Errorf("got %v", err)
	}
}

func TestRecordsAreCopied(t *testing.T) {
	allocator := memory.NewCheckedAllocator(memory.NewGoAllocator())
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int16}, {Name: "s", Type: arrow.BinaryTypes.StringView}}, nil)
	reader := array.NewJSONReader(strings.NewReader(`{"n": 1, "s": "longer than twelve"} {"n": null, "s": null} {"n": 3, "s": "c"}`),
		schema, array.WithAllocator(allocator), array.WithChunk(2))
	dataset, err := tabular.FromRecords(reader)
	if reader.Release(); err != nil {
		t.Fatal(err)
	}
	allocator.AssertSize(t, 0)
	expect(t, dataset, "n SMALLINT: 1|NULL|3; s VARCHAR: longer than twelve|NULL|c")
}

func BenchmarkTables(b *testing.B) {
	tables := longTables(b)
	text := []byte("time,station,lat,t2m\n")
	for i := range longRows {
		text = fmt.Appendf(text, "2020-01-%02d %02d:00:00,S%05d,%.4f,%.2f\n", 1+i%28, i%24, i%9973, float64(i%1800)/10-90, 250+float64(i%5000)/100)
	}
	tables["weather"] = string(text)
	for name, content := range tables {
		b.Run(name+"/open", func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				mustOpen(b, content)
			}
		})
		b.Run(name+"/scan", func(b *testing.B) {
			dataset, block := mustOpen(b, content), new(vec.Vector)
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				for i := range dataset.Variables[0].Chunks[0].Count() {
					for _, v := range dataset.Tables[0].Columns {
						if err := readBlock(v, i, block); err != nil {
							b.Fatal(err)
						}
					}
				}
				dataset.Release()
			}
		})
	}
}
