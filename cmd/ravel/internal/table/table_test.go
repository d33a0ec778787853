package table

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// records yields one record a number of times, and then fails if it has an error.
type records struct {
	array.RecordReader
	record arrow.RecordBatch
	times  int
	err    error
}

func (r *records) Schema() *arrow.Schema          { return r.record.Schema() }
func (r *records) RecordBatch() arrow.RecordBatch { return r.record }
func (r *records) Err() error                     { return r.err }
func (r *records) Next() bool                     { r.times--; return r.times >= 0 }

// places has the columns place and heat, in kelvin.
func places(t *testing.T, rows ...string) *records {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "place", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "heat", Type: arrow.PrimitiveTypes.Float64, Nullable: true, Metadata: arrow.MetadataFrom(map[string]string{"units": "K"})},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+strings.Join(rows, ",")+"]"))
	if err != nil {
		t.Fatal(err)
	}
	return &records{record: record, times: 1}
}

func numbered(t *testing.T, n int) *records {
	t.Helper()
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"place":"p","heat":%d}`, i)
	}
	return places(t, rows...)
}

func TestScreen(t *testing.T) {
	const (
		head = "place │ heat\n      │    K\n──────┼─────\n"
		long = `{"place":"the far side of the moon","heat":100}`
		cut  = "place         │  heat\n              │     K\n──────────────┼──────\n"
	)
	for name, c := range map[string]struct {
		screen Screen
		rows   *records
		want   string
	}{
		"empty":     {Screen{Width: 80}, places(t), head + "(0 rows)\n"},
		"wide text": {Screen{Width: 80}, places(t, `{"place":"東京"}`, `{"place":"\u001b","heat":1.5}`), head + "東京  │ NULL\n\\x1b  │  1.5\n(2 rows)\n"},
		"elided":    {Screen{Width: 80}, numbered(t, 9), head + "p     │  0.0\np     │  1.0\n⋮     │    ⋮\np     │  7.0\np     │  8.0\n(9 rows, 4 shown)\n"},
		"cut":       {Screen{Width: 21}, places(t, long), cut + "the far side… │ 100.0\n(1 row)\n"},
		"wrapped":   {Screen{Width: 21, Wrap: true}, places(t, long), cut + "the far side  │ 100.0\nof the moon   │\n(1 row)\n"},
		"left out":  {Screen{Width: 10}, numbered(t, 1), "place │ …\n      │ …\n──────┼──\np     │ …\n(1 row; 1 of 2 columns fit)\n"},
	} {
		var out strings.Builder
		c.screen.Rows, c.screen.Patience = 4, time.Hour
		if err := c.screen.Print(&out, c.rows); err != nil || out.String() != c.want {
			t.Errorf("%s: got %v\n%swant\n%s", name, err, &out, c.want)
		}
	}
}

func TestScreenStopsAnEndlessResult(t *testing.T) {
	rows := numbered(t, 3)
	rows.times, rows.err = 1<<30, context.Canceled
	var out strings.Builder
	stopped := make(chan struct{})
	if err := (Screen{Width: 80, Rows: 4, Stop: func() { close(stopped) }}).Print(&out, rows); err != nil {
		t.Fatal(err)
	}
	if <-stopped; !strings.Contains(out.String(), "(first 4 rows; stopped early") {
		t.Errorf("got\n%s", &out)
	}
}

func TestStreamPrintsEveryRow(t *testing.T) {
	for _, n := range []int{sampleRows, sampleRows + 1, 3 * sampleRows} {
		var out strings.Builder
		if err := Stream(&out, numbered(t, n)); err != nil {
			t.Fatal(err)
		}
		end := fmt.Sprintf(" %d.0\n(%d,%03d rows)\n", n-1, n/1000, n%1000)
		if lines := strings.Count(out.String(), "\n"); lines != n+4 || !strings.HasSuffix(out.String(), end) {
			t.Errorf("%d rows gave %d lines, or do not end in %q", n, lines, end)
		}
	}
}

func TestAFailureLeavesNoFooter(t *testing.T) {
	var streamed, shown strings.Builder
	failing := func() *records {
		rows := numbered(t, 2*sampleRows)
		rows.err = errors.New("damaged")
		return rows
	}
	if err := Stream(&streamed, failing()); err == nil || strings.Contains(streamed.String(), "rows)") {
		t.Errorf("Stream: got %v, or a footer", err)
	}
	if err := (Screen{Width: 80, Rows: 4, Patience: time.Hour}).Print(&shown, failing()); err == nil || shown.Len() > 0 {
		t.Errorf("Screen: got %v and\n%s", err, &shown)
	}
}
