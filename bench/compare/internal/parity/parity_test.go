package parity

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// digest reads rows from JSON, in batches of one row. The key is the column k.
func digest(t *testing.T, rows string, fields ...arrow.Field) *Digest {
	t.Helper()
	schema := arrow.NewSchema(fields, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+rows+"]"))
	if err != nil {
		t.Fatal(err)
	}
	var batches []arrow.RecordBatch
	for i := range batch.NumRows() {
		batches = append(batches, batch.NewSlice(i, i+1))
	}
	reader, err := array.NewRecordReader(schema, batches)
	if err != nil {
		t.Fatal(err)
	}
	d, err := Of(reader, []string{"k"})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func field(name string, kind arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: kind, Nullable: true}
}

func TestDifferencesAreFound(t *testing.T) {
	k, v := field("k", arrow.PrimitiveTypes.Int64), field("v", arrow.PrimitiveTypes.Float64)
	want := digest(t, `{"k":0,"v":280}, {"k":1,"v":281}, {"k":2,"v":null}`, k, v)
	for _, c := range []struct{ rows, complaint string }{
		{`{"k":2,"v":null}, {"k":1,"v":281}, {"k":0,"v":280.00001}`, ""},
		{`{"k":0,"v":280}, {"k":1,"v":281}, {"k":2,"v":"NaN"}`, ""},
		{`{"k":0,"v":280}, {"k":1,"v":281}`, "2 rows against 3"},
		{`{"k":0,"v":280}, {"k":1,"v":281}, {"k":2,"v":0}`, "not NULL"},
		{`{"k":0,"v":280}, {"k":1,"v":281.01}, {"k":2,"v":null}`, "sums to"},
		{`{"k":0,"v":562}, {"k":1,"v":-1}, {"k":2,"v":null}`, "magnitudes"},
		{`{"k":0,"v":281}, {"k":1,"v":280}, {"k":2,"v":null}`, "other rows"},
		{`{"k":1,"v":280}, {"k":1,"v":281}, {"k":1,"v":null}`, "keys"},
	} {
		err := Same(digest(t, c.rows, k, v), want)
		if (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("%s: got %v, want %q", c.rows, err, c.complaint)
		}
	}
	renamed := digest(t, `{"k":0,"w":280}, {"k":1,"w":281}, {"k":2,"w":null}`, k, field("w", v.Type))
	if Same(renamed, want) == nil || SameShape(renamed, want) == nil {
		t.Error("a column of another name passed")
	}
}

func TestCountsAreExact(t *testing.T) {
	n := field("n", arrow.PrimitiveTypes.Int64)
	a, b := digest(t, `{"n":100000000}`, n), digest(t, `{"n":100000001}`, n)
	if Same(a, b, "n") == nil || Same(a, a, "n") != nil {
		t.Error("counts must match exactly")
	}
}

func TestWidthsAndUnitsDoNotMatter(t *testing.T) {
	for _, c := range []struct {
		a, b           arrow.DataType
		aValue, bValue string
	}{
		{arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Float32, "0", "-0.0"},
		{arrow.FixedWidthTypes.Timestamp_s, arrow.FixedWidthTypes.Timestamp_ns, `"2020-06-01T05:00:00Z"`, `"2020-06-01T05:00:00Z"`},
		{arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.MonthDayNanoInterval, "86401", `{"months":0,"days":1,"nanoseconds":1000000000}`},
		{arrow.BinaryTypes.LargeString, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `"a"`, `"a"`},
	} {
		if err := Same(digest(t, `{"k":`+c.aValue+`}`, field("k", c.a)), digest(t, `{"k":`+c.bValue+`}`, field("k", c.b))); err != nil {
			t.Errorf("%s against %s: %v", c.a, c.b, err)
		}
	}
}

func TestADigestSurvivesJSON(t *testing.T) {
	want := digest(t, `{"k":0.1}, {"k":7}`, field("k", arrow.PrimitiveTypes.Float64))
	text, err := json.Marshal(want)
	var got Digest
	if err == nil {
		err = json.Unmarshal(text, &got)
	}
	if err != nil || Same(&got, want, "k") != nil {
		t.Errorf("%s came back as %+v: %v", text, got, err)
	}
}
