package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
)

// Screen prints what a person can take in of a result.
type Screen struct {
	// Width is the terminal's. Text is cut, and then columns are left out, to fit it.
	Width int
	// Wrap continues long text on the lines below, instead of cutting it.
	Wrap bool
	// Rows is the most rows to show. A longer result loses its middle.
	Rows int
	// Patience is how long to wait for the end of a result that has more than Rows.
	Patience time.Duration
	// Stop cancels the query, when patience has run out.
	Stop func()
}

// Print prints a result. It prints nothing if the query fails.
func (s Screen) Print(out io.Writer, records array.RecordReader) error {
	var stopped atomic.Bool
	var timer *time.Timer
	kept := ends{size: s.Rows}
	for !stopped.Load() && records.Next() {
		if kept.add(records); timer == nil && kept.count > int64(s.Rows) {
			timer = time.AfterFunc(s.Patience, func() {
				stopped.Store(true)
				s.Stop()
			})
		}
	}
	cut := timer != nil && !timer.Stop()
	if err := records.Err(); err != nil && (!cut || !errors.Is(err, context.Canceled)) {
		return err
	}
	t, rows, summary := newTable(out, records.Schema()), kept.first, Count(kept.count, "row")
	switch {
	case cut:
		rows = append(rows, t.gap())
		summary = fmt.Sprintf("first %s; stopped early: add a LIMIT, or use -o or a pipe for all", Count(int64(s.Rows), "row"))
	case kept.count > int64(s.Rows):
		rows = append(append(rows[:s.Rows-len(kept.last)], t.gap()), kept.last...)
		summary += fmt.Sprintf(", %d shown", s.Rows)
	}
	t.wrap = s.Wrap
	t.printHead(rows, s.Width)
	return t.finish(summary)
}

// ends keeps the first size rows of a result, and the last half as many.
type ends struct {
	size        int
	first, last []row
	count       int64
}

func (e *ends) add(records array.RecordReader) {
	cells, n := newReader(records.RecordBatch()), int(records.RecordBatch().NumRows())
	for i := 0; i < n && len(e.first) < e.size; i++ {
		e.first = append(e.first, cells.read(i).clone())
	}
	for i := max(0, n-e.size/2); i < n; i++ {
		e.last = append(e.last, cells.read(i).clone())
	}
	e.last = e.last[max(0, len(e.last)-e.size/2):]
	e.count += int64(n)
}
