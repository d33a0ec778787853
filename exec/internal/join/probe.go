package join

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// loopCells is the least size of tile for which a nested loop takes the
// table's rows one at a time, as constants, rather than listing pairs.
const loopCells = 64

// prober matches one worker's tiles against a table.
type prober struct {
	*table
	*emitter
	keys   *eval.Program
	finder finder

	right  []*vec.Vector
	stamps []vec.Stamp
	rows   []int32 // of the table, that right holds
	found  *vec.Vector

	flags, anyMatch vec.Vector
	expander        vec.Expander
	repeated, cells []int32
	left            vec.Flattener
	loop            *loop
	gatherer        *gatherer // nil unless the table gathers
}

func (t *table) newStage() pipe.Stage {
	if t.Node.Closest != nil {
		return t.newSearcher()
	}
	p := &prober{table: t, emitter: t.newEmitter(), right: t.newRow()}
	leftKeys, _ := t.keyExprs()
	p.keys = eval.New(leftKeys, t.Node.Left.Columns()).Without(t.Env.Off)
	if t.index != nil {
		p.finder = t.index.newFinder()
	} else {
		p.loop = t.newLoop()
	}
	if t.gathers() {
		p.gatherer = &gatherer{known: map[string]*listing{}, right: t.newRow(), columns: make([]foldedColumn, len(t.Node.Left.Columns())+1)}
	}
	return p.probe
}

func (p *prober) probe(ctx context.Context, _ *pipe.Worker, b *vec.Batch, push pipe.Push) error {
	if p.finder == nil {
		if p.boxes != nil || b.Cells() >= min(loopCells, p.table.rows) {
			return p.probeEachRow(ctx, b, push)
		}
		return p.probePairs(ctx, b, []int32{0}, 0, push)
	}
	keys, err := p.keys.Run(b)
	if err != nil {
		return err
	}
	dims := spanOf(keys.Cols...)
	if p.gatherer != nil && dims != 0 {
		if pairs := p.listingFor(keys, dims); !pairs.inPlace {
			return p.probeListed(b, pairs, dims, push)
		}
	}
	if !p.unique && (p.kind.Pairs() || p.residual != nil) {
		return p.probePairs(ctx, b, p.finder.find(keys.Cols, b.Shape), dims, push)
	}
	if changed(&p.stamps, keys.Cols...) {
		p.takeFirstRows(p.finder.find(keys.Cols, b.Shape), dims)
	}
	return p.probeInPlace(b, dims, push)
}

func (p *prober) takeFirstRows(groups []int32, dims vec.Dims) {
	p.rows = append(p.rows[:0], groups...)
	if p.starts != nil {
		for i, g := range groups {
			p.rows[i] = -1
			if lo, hi := p.group(g); lo < hi {
				p.rows[i] = p.members[lo]
			}
		}
	}
	p.gather(p.right, p.rows, dims)
	p.found = flagMatches(&p.flags, p.rows, dims)
}

// probeInPlace joins a tile in which each cell needs at most one match.
func (p *prober) probeInPlace(b *vec.Batch, dims vec.Dims, push pipe.Push) error {
	pairs, err := p.test(b, p.right, p.found)
	if err != nil {
		return err
	}
	matched := p.matchedIn(pairs)
	if p.matched != nil && pairs != nil {
		span := dims | matched.Dims
		p.repeated = vec.Resize(p.repeated, b.Shape.Cells(span))
		vec.Broadcast(p.repeated, p.rows, b.Shape, dims, span)
		for i, flag := range p.expander.Over(matched, b.Shape, span).Bytes() {
			if flag != 0 {
				p.markMatched(p.repeated[i])
			}
		}
	}
	if p.kind.Pairs() && p.kind.KeepsLeft() && p.residual == nil && p.earlier == nil {
		return push(beside(&p.out, b, p.right...)) // the right is already NULL where nothing matched
	}
	if err := p.pushPairs(pairs, push); err != nil {
		return err
	}
	return p.conclude(b, matched, push)
}

// probePairs lists each cell with each row of its group, in flat batches.
func (p *prober) probePairs(ctx context.Context, b *vec.Batch, groups []int32, dims vec.Dims, push pipe.Push) error {
	all := b.Shape.All()
	p.repeated = vec.Resize(p.repeated, b.Cells())
	vec.Broadcast(p.repeated, groups, b.Shape, dims, all)
	if b.Mask != nil {
		for cell, isRow := range p.expander.Over(b.Mask, b.Shape, all).Bytes() {
			p.repeated[cell] |= int32(isRow) - 1
		}
	}
	p.resetAnyMatch(b)
	p.cells, p.rows = p.cells[:0], p.rows[:0]
	for cell, g := range p.repeated {
		for i, end := p.group(g); i < end; i++ {
			if p.cells, p.rows = append(p.cells, int32(cell)), append(p.rows, p.member(i)); len(p.rows) < p.Env.BatchCells {
				continue
			}
			if err := p.flushPairs(ctx, b, push); err != nil {
				return err
			}
		}
	}
	if err := p.flushPairs(ctx, b, push); err != nil {
		return err
	}
	return p.conclude(b, &p.anyMatch, push)
}

func (p *prober) resetAnyMatch(b *vec.Batch) {
	p.anyMatch.Reset(types.Of(types.Bool), b.Cells())
	p.anyMatch.Dims = b.Shape.All()
	clear(p.anyMatch.Bytes())
}

func (p *prober) flushPairs(ctx context.Context, b *vec.Batch, push pipe.Push) error {
	cells, rows := p.cells, p.rows
	p.cells, p.rows = cells[:0], rows[:0]
	if err := ctx.Err(); err != nil || len(rows) == 0 {
		return err
	}
	p.gather(p.right, rows, vec.Flat)
	pairs, err := p.test(p.left.Take(b, cells), p.right, nil)
	if pairs == nil {
		return err
	}
	if p.kind != plan.Inner {
		anyMatch := p.anyMatch.Bytes()
		for i, flag := range p.expander.Over(p.matchedIn(pairs), pairs.Shape, vec.Flat).Bytes() {
			if flag == 0 {
				continue
			}
			if p.kind == plan.Single && anyMatch[cells[i]] != 0 {
				return ErrSecondRow
			}
			anyMatch[cells[i]] = 1
			p.markMatched(rows[i])
		}
	}
	return p.pushPairs(pairs, push)
}
