package stored

import (
	"cmp"
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Block is some rows that have been written: a chunk of each column.
type Block struct {
	partition, rows int
	columns         []chunk
}

// Rows returns the number of rows in some blocks.
func Rows(blocks []Block) (rows int64) {
	for _, b := range blocks {
		rows += int64(b.rows)
	}
	return rows
}

// With returns the version of a table of rows that also has some that Write gave.
func (t *Table) With(blocks []Block) *Table {
	next := *t
	next.blocks = slices.Concat(t.blocks, blocks)
	edges := grid.Edges{Starts: make([]int, len(next.blocks))}
	for i, b := range next.blocks {
		edges.Starts[i], edges.Len = edges.Len, edges.Len+b.rows
	}
	table := &grid.Table{Name: "rows", Dims: []*grid.Dim{{Name: "row", Len: edges.Len}}}
	for c, field := range t.fields {
		chunks := make([]chunk, len(next.blocks))
		for i, b := range next.blocks {
			chunks[i] = b.columns[c]
		}
		table.Columns = append(table.Columns, t.newVariable(field, table.Dims, []grid.Edges{edges}, chunks))
	}
	next.Dataset = t.newDataset(table)
	return &next
}

// Write runs a plan that has the table's types, and returns its rows in order. No version has them yet.
func (t *Table) Write(ctx context.Context, root plan.Node, state *statement.State) ([]Block, error) {
	workers, done := t.feed(ctx, root, state, "rows")
	defer done()
	lanes := make([]rowWriter, cap(state.Slots))
	err := workers.DrainPartitions(func(worker, partition int, b *vec.Batch) error { return lanes[worker].add(t.store, partition, b) })
	var blocks []Block
	for i := 0; i < len(lanes) && err == nil; i++ {
		err = lanes[i].flush(t.store)
		blocks = append(blocks, lanes[i].blocks...)
	}
	slices.SortStableFunc(blocks, func(a, b Block) int { return cmp.Compare(a.partition, b.partition) })
	return blocks, err
}

// rowWriter makes blocks of one worker's batches, and gathers those that are small.
type rowWriter struct {
	flattener vec.Flattener
	pending   vec.Batch
	partition int // of the pending rows
	waiting   int
	blocks    []Block
}

func (w *rowWriter) add(to *store, partition int, b *vec.Batch) error {
	const fewRows = pageCells / 8
	flat := w.flattener.Flatten(b)
	if partition != w.partition || flat.Cells() >= fewRows || w.waiting >= fewRows {
		if err := w.flush(to); err != nil {
			return err
		}
	}
	if w.partition = partition; flat.Cells() >= fewRows {
		return w.put(to, flat)
	}
	if w.waiting == 0 {
		w.pending.Truncate()
	}
	w.pending.Append(flat)
	w.waiting += flat.Cells()
	return nil
}

func (w *rowWriter) flush(to *store) error {
	if w.waiting == 0 {
		return nil
	}
	w.waiting = 0
	return w.put(to, &w.pending)
}

func (w *rowWriter) put(to *store, flat *vec.Batch) error {
	block := Block{partition: w.partition, rows: flat.Cells()}
	for _, column := range flat.Cols {
		c, err := putChunk(to, column)
		if err != nil {
			return err
		}
		block.columns = append(block.columns, c)
	}
	w.blocks = append(w.blocks, block)
	return nil
}
