package order

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// table is stored rows, as flat vectors.
type table []*vec.Vector

func (s *sink) newTable() table {
	t := make(table, len(s.exprs)+1)
	for c := range t {
		t[c] = new(vec.Vector)
	}
	return t
}

// keysOf returns the vectors of t that are sorted by, in buf.
func (s *sink) keysOf(buf, t table) table {
	buf = buf[:0]
	for _, c := range s.keyCols {
		buf = append(buf, t[c])
	}
	return buf
}

func (t table) len() int { return t[0].Len() }

func (t table) bytes() (size int64) {
	for _, col := range t {
		size += col.Footprint()
	}
	return size
}

// workingBytes is the memory in which t can be collected, with room to grow, then sorted and copied.
func (t table) workingBytes() int64 { return t.bytes()*5/2 + int64(t.len())*sortkey.RowBytes }

func (t table) empty() {
	for _, col := range t {
		col.Reset(col.Type, 0)
	}
}

func (t table) gather(src table, rows []int32) {
	for c, col := range t {
		col.Gather(src[c], rows)
	}
}

func (t table) view(src table, lo, hi int) table {
	for c, col := range t {
		col.View(src[c], lo, hi)
	}
	return t
}

// buffer collects rows and sorts them.
type buffer struct {
	*sink
	rows         table
	window, cols table // scratch
	sorter       sortkey.Sorter
	order        []int32
}

func (s *sink) newBuffer() *buffer { return &buffer{sink: s, rows: s.newTable(), window: s.newTable()} }

func (b *buffer) add(src table, lo, hi int) {
	for c, col := range b.window.view(src, lo, hi) {
		b.rows[c].Append(col)
	}
}

// sort returns the numbers of the first `keep` rows, in order. It uses the
// rows' places as a key unless they were added in that order.
func (b *buffer) sort(ctx context.Context, keep int, byPlace bool) ([]int32, error) {
	keys := b.keys
	if !byPlace {
		keys = keys[:len(keys)-1]
	}
	b.order, b.cols = sortkey.Count(b.order, b.rows.len()), b.keysOf(b.cols, b.rows)
	err := b.sorter.Sort(ctx, keys, b.cols, b.order, keep)
	return b.order[:min(keep, len(b.order))], err
}
