// Package scan reads the selected cells of a grid.
//
// The selection picks blocks, at the size of the chunks. Only then are the
// survivors gathered or split into partitions, one at a time, for the workers,
// which read them in tiles that fit the cache.
package scan

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Operator is a scan.
type Operator struct {
	Node *plan.Scan
	Env  *pipe.Env
	// Residual is the condition of the filter that reads the scan, if there is one.
	Residual plan.Expr

	selection  *grid.Selection
	layout     *layout // nil if only axes are read
	route      *route
	transposed map[*grid.Variable]*transposed
	readers    []*tileReader
	fetches    []func(grid.Box) []grid.Want // what to read ahead from servers
	expected   float64                      // chunks, in reports of progress
}

// New returns the operator for a node.
func New(node *plan.Scan, env *pipe.Env) *Operator {
	o := newOperator(node, env, node.Selection)
	env.Meter.Scan = o.profile
	o.expect()
	return o
}

func newOperator(node *plan.Scan, env *pipe.Env, selection *grid.Selection) *Operator {
	o := &Operator{Node: node, Env: env, selection: selection, readers: make([]*tileReader, env.Threads)}
	if node.Dataset.Remote {
		o.AlsoFetch(o.Wants)
	}
	return o
}

// Narrow leaves out cells that a join has found it cannot match. It is called before the scan starts.
func (o *Operator) Narrow(selection *grid.Selection) {
	o.selection = grid.Intersect(o.selection, selection)
	o.expect()
}

// piece is a box of cells, and which of them are selected if not all are.
type piece struct {
	box   grid.Box
	holes *grid.Selection
	chunk []int
}

// Source returns the scan's partitions.
func (o *Operator) Source() pipe.Source {
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		if o.route != nil && o.IsSparse() {
			o.route = nil
		}
		if err := o.transposeCrossed(ctx); err != nil {
			return err
		}
		if offer = o.inTurns(ctx, offer); o.route != nil {
			return o.follow(ctx, offer)
		}
		layingOut := o.Env.Crew.Meter.Serially(o.Env.Meter)
		partitions := o.partitions()
		layingOut()
		// The readers' buffers go with the last partition, since many scans may follow this one.
		var unfinished atomic.Int64
		finish := func() {
			if unfinished.Add(-1) < 0 {
				clear(o.readers)
			}
		}
		defer finish()
		for pieces := range partitions {
			done, err := o.readAhead(ctx, pieces)
			if err != nil {
				return err
			}
			run := func(ctx context.Context, w *pipe.Worker, push pipe.Push) error {
				return o.read(ctx, w, slices.Values(pieces), push)
			}
			unfinished.Add(1)
			if !offer(pipe.Partition{Run: run, Done: done, Chunks: func() string { return describe(pieces) }, Cells: true}.Then(finish)) {
				break
			}
		}
		return nil
	})
}

func (o *Operator) partitions() iter.Seq[[]piece] {
	if len(o.Node.Variables()) > 0 {
		o.layout = o.newLayout()
	}
	pieces, coalesce := o.piecesOf(o.selection), 1
	if o.layout == nil || o.layout.split {
		pieces = o.split(pieces)
	} else {
		coalesce = o.layout.coalesce
	}
	return func(yield func([]piece) bool) {
		var group []piece
		rows := 0.0
		for p := range pieces {
			if p.holes == nil {
				rows += float64(p.box.Cells())
			}
			if group = append(group, p); o.Node.Enough > 0 && rows >= float64(o.Node.Enough) {
				break
			}
			if len(group) == coalesce {
				if !yield(group) {
					return
				}
				group = make([]piece, 0, coalesce)
			}
		}
		if len(group) > 0 {
			yield(group)
		}
	}
}

// piecesOf yields the selected part of each block that has one.
func (o *Operator) piecesOf(selection *grid.Selection) iter.Seq[piece] {
	if o.layout == nil {
		return o.boxes(selection)
	}
	return func(yield func(piece) bool) {
		block := make([]grid.Range, len(o.Node.Dims))
		blocks, all := selection.Chunks(o.layout.edges)
		for index := range blocks.Each(all) {
			for d, i := range index {
				block[d] = o.layout.edges[d].Chunk(i)
			}
			inside := selection.Clip(block)
			hull, filled := inside.Hull(block)
			if filled {
				inside = nil
			}
			if !yield(piece{hull, inside, slices.Clone(index)}) {
				return
			}
		}
	}
}

// boxes yields the selection as it is, since with no chunks to read there is no reason to round it out.
func (o *Operator) boxes(selection *grid.Selection) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for box := range selection.Boxes(o.Node.Bounds()) {
			if !yield(piece{box: box}) {
				return
			}
		}
	}
}

// split cuts large pieces to the size of a partition.
func (o *Operator) split(pieces iter.Seq[piece]) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for whole := range pieces {
			cells := partitionCells
			if o.layout != nil {
				cells = min(cells, max(whole.box.Cells()/(2*o.Env.Threads), 2*o.Env.BatchCells))
			}
			for box := range cut(whole.box, o.spans(), cells) {
				part := whole
				part.box = make(grid.Box, len(box))
				for d := range box {
					part.box[d] = slices.Clone(box[d])
				}
				if !yield(part) {
					return
				}
			}
		}
	}
}

func (o *Operator) spans() []vec.Dims {
	if o.Node.Spans != nil {
		return o.Node.Spans
	}
	return []vec.Dims{^vec.Dims(0)}
}

// AlsoFetch has each partition fetch what a later operator will read for its boxes. It is called before the scan starts.
func (o *Operator) AlsoFetch(wants func(grid.Box) []grid.Want) { o.fetches = append(o.fetches, wants) }

// Wants returns what reading a box takes.
func (o *Operator) Wants(box grid.Box) (wants []grid.Want) {
	for _, v := range o.Node.Variables() {
		if o.transposed[v] != nil {
			continue
		}
		want := grid.Want{Variable: v}
		for _, dim := range v.Dims {
			want.Box = append(want.Box, slices.Clone(box[slices.Index(o.Node.Dims, dim)]))
		}
		wants = append(wants, want)
	}
	return wants
}

func (o *Operator) readAhead(ctx context.Context, pieces []piece) (done func(), err error) {
	var wants []grid.Want
	for _, of := range o.fetches {
		for _, p := range pieces {
			wants = append(wants, of(p.box)...)
		}
	}
	if wants == nil {
		return nil, nil
	}
	return o.Env.Session.ReadAhead(ctx, wants)
}

func (o *Operator) read(ctx context.Context, w *pipe.Worker, pieces iter.Seq[piece], push pipe.Push) (err error) {
	if o.readers[w.ID] == nil {
		access := func(v *grid.Variable) grid.Access { return o.layout.accessTo(o.Node, v) }
		reader, err := o.NewReader(ctx, w, access)
		if err != nil {
			return err
		}
		o.readers[w.ID] = newTileReader(reader, o.Env.Off)
	}
	reader := o.readers[w.ID]
	defer reader.Close()
	for p := range pieces {
		if err := reader.readTiles(ctx, p, cut(p.box, o.spans(), o.Env.BatchCells), push); err != nil {
			return err
		}
	}
	return nil
}

func describe(pieces []piece) string {
	first, last := pieces[0].chunk, pieces[len(pieces)-1].chunk
	switch {
	case first == nil:
		return ""
	case len(pieces) == 1:
		return fmt.Sprint(first)
	default:
		return fmt.Sprint(first, " to ", last)
	}
}
