package join

import (
	"cmp"
	"context"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// indexKeys numbers the groups, and sets each row's: -1 if it can match nothing.
func (t *table) indexKeys(ctx context.Context, pieces []piece, groups []int32) (err error) {
	keys := t.Node.Keys
	if t.Node.Method == plan.Aligned || len(t.Node.Prunes) > 0 {
		t.dictionaries = make([]dictionary, len(keys))
		for k := range keys {
			if t.dictionaries[k], err = t.number(ctx, pieces, keys[k:k+1]); err != nil {
				return err
			}
		}
	}
	if t.Node.Method == plan.Aligned && len(keys) > 1 {
		var slots *slotIndex
		if err := t.Env.Do(func() { slots = newSlotIndex(t.dictionaries, groups) }); err != nil {
			return err
		}
		if slots != nil {
			t.index = slots
			return nil
		}
	}
	var whole dictionary
	if len(t.dictionaries) == 1 {
		whole = t.dictionaries[0]
	} else if whole, err = t.number(ctx, pieces, keys); err != nil {
		return err
	}
	t.index = whole.hashIndex
	return t.Env.Do(func() { whole.expand(groups) })
}

// number makes a dictionary of some keys. Where a piece is a tile of a grid, it hashes only their axes.
func (t *table) number(ctx context.Context, pieces []piece, keys []plan.JoinKey) (dictionary, error) {
	d, exprs := dictionary{hashIndex: newHashIndex(keys, t.Env.Off)}, make([]plan.Expr, len(keys))
	for k, key := range keys {
		exprs[k] = key.Right
	}
	program, expanders := eval.New(exprs, t.Node.Right.Columns()).Without(t.Env.Off), make([]vec.Expander, len(keys))
	for _, p := range pieces {
		values, err := program.Run(p.Batch)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return d, err
		}
		dims := spanOf(values.Cols...)
		for k, v := range values.Cols {
			values.Cols[k] = expanders[k].Over(v, p.Shape, dims)
		}
		codes := make([]int32, p.Shape.Cells(dims))
		if err := t.Env.Do(func() { d.insert(values.Cols, codes) }); err != nil {
			return dictionary{}, err
		}
		d.pieces = append(d.pieces, pieceCodes{p.Shape, dims, codes})
	}
	return d, nil
}

// dictionary numbers the values that keys have in a table.
type dictionary struct {
	*hashIndex
	pieces []pieceCodes
}

// pieceCodes are the numbers of a piece's rows, over the dimensions that they vary along.
type pieceCodes struct {
	shape vec.Shape
	dims  vec.Dims
	codes []int32
}

// expand sets the number of each of the table's rows.
func (d dictionary) expand(byRow []int32) []int32 {
	rest := byRow
	for _, p := range d.pieces {
		rows := p.shape.Cells(p.shape.All())
		vec.Broadcast(rest[:rows], p.codes, p.shape, p.dims, p.shape.All())
		rest = rest[rows:]
	}
	return byRow
}
