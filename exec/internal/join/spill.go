package join

import (
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// A side that does not fit is split by some bits of its keys' hash, and so is
// the other. Each pair of parts is then joined alone, and may be split again.
const (
	spillBits     = 5
	spillParts    = 1 << spillBits
	maxSpillDepth = 3
)

func (o *Operator) joinSpilled(ctx context.Context, leftSource pipe.Source, rows *collector, offer func(pipe.Partition) bool) error {
	if o.Env.Meter.SetStrategy("hash, spilled"); len(o.Node.Keys) == 0 {
		o.Env.Meter.SetStrategy("nested loop, spilled")
	}
	for i := range rows.lanes {
		if err := rows.spillLane(&rows.lanes[i]); err != nil {
			return err
		}
	}
	left, right := o.newPartitioned(rows.depth), rows.overflow
	leftKeys, _ := o.keyExprs()
	splitters := make([]*splitter, o.Env.Threads)
	err := o.Env.Drain(ctx, leftSource, func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		if splitters[w.ID] == nil {
			splitters[w.ID] = left.newSplitter(leftKeys, o.Node.Left.Columns())
		}
		return splitters[w.ID].write(b)
	})
	for part := 0; part < spillParts && err == nil; part++ {
		if right.files[part] != nil && (rows.depth+1 == maxSpillDepth || !right.mixed[part]) {
			err = o.joinInRounds(ctx, left.files[part], right.files[part], offer)
		} else {
			err = o.buildAndProbe(ctx, rowsOf(left.files[part]), rowsOf(right.files[part]), rows.depth+1, offer)
		}
		if err == nil {
			left.files[part].Close()
			right.files[part].Close()
		}
	}
	return err
}

// partitioned is one side's rows on disk.
type partitioned struct {
	env   *pipe.Env
	shift int
	mu    sync.Mutex
	files [spillParts]*spill.File
	first [spillParts]uint64 // the hash of a part's first row
	mixed [spillParts]bool   // whether some row has another, so that splitting again can help
}

func (o *Operator) newPartitioned(depth int) *partitioned {
	p := &partitioned{env: o.Env, shift: 64 - spillBits*(depth+1)}
	o.Defer(func() {
		for _, file := range p.files {
			file.Close()
		}
	})
	return p
}

// file returns where to write some rows of a part.
func (p *partitioned) file(part int, rows []int32, hashes []uint64) (file *spill.File, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.files[part] == nil {
		p.first[part] = hashes[rows[0]]
		p.files[part], err = spill.Create(p.env)
	}
	p.mixed[part] = p.mixed[part] || slices.ContainsFunc(rows, func(row int32) bool { return hashes[row] != p.first[part] })
	return p.files[part], err
}

// rowsOf reads a file, which may be nil, as one partition.
func rowsOf(file *spill.File) pipe.Source {
	if file == nil {
		return pipe.Parts(0, nil)
	}
	return pipe.Parts(1, func(_ context.Context, _ *pipe.Worker, _ int, push pipe.Push) error { return file.Each(push) })
}

// splitter writes one worker's rows to their parts.
type splitter struct {
	*partitioned
	keys   *eval.Program
	hashes []uint64
	rows   [spillParts][]int32

	flat, flatKeys, taken vec.Flattener
}

func (p *partitioned) newSplitter(keyExprs []plan.Expr, input []*plan.Column) *splitter {
	return &splitter{partitioned: p, keys: eval.New(keyExprs, input)}
}

func (s *splitter) write(b *vec.Batch) error {
	flat := s.flat.Flatten(b)
	if flat.Cells() == 0 {
		return nil
	}
	values, err := s.keys.Run(flat)
	if err != nil {
		return err
	}
	s.hashes = vec.Resize(s.hashes, flat.Cells())
	keys.Hash(s.flatKeys.Flatten(values).Cols, len(s.hashes), s.hashes)
	for row, hash := range s.hashes {
		part := hash >> s.shift % spillParts
		s.rows[part] = append(s.rows[part], int32(row))
	}
	for part, rows := range s.rows {
		if s.rows[part] = rows[:0]; len(rows) == 0 {
			continue
		}
		file, err := s.file(part, rows, s.hashes)
		if err != nil {
			return err
		}
		if err := file.Write(s.taken.Take(flat, rows)); err != nil {
			return err
		}
	}
	return nil
}
