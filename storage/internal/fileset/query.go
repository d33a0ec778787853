package fileset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
)

// query arranges one table of a survey, for the variables that a query names.
type query struct {
	*survey
	ctx     context.Context
	session grid.Session

	table *grid.Table
	dims  []string
	data  []string // the table's data variables
	named map[string]bool
	asked holding // the named ones among data
	// trusting takes copies of a variable to agree, where nothing would be read from them.
	trusting bool

	rowless  []*member       // the files that lack the table
	leftOver map[*block]bool // what an overlay has left of a block, which overlaps nothing
}

func (y *survey) newQuery(ctx context.Context, session grid.Session, t *grid.Table, named []*grid.Variable) *query {
	q := &query{survey: y, ctx: ctx, session: session, table: t, data: dataNames(t), named: map[string]bool{}, leftOver: map[*block]bool{}}
	for _, dim := range t.Dims {
		q.dims = append(q.dims, y.nameOf[dim.Column])
	}
	for _, v := range named {
		if name, known := y.nameOf[v]; known {
			q.named[name] = true
		} else {
			q.named[v.Name] = true // a form
		}
	}
	q.asked = q.holding(func(name string) bool { return q.named[name] })
	return q
}

// holding notes which of the table's variables pass a test. A table of coordinates alone has one that always does.
func (q *query) holding(has func(name string) bool) holding {
	if q.data == nil {
		return "\x01"
	}
	flags := make([]byte, len(q.data))
	for i, name := range q.data {
		if has(name) {
			flags[i] = 1
		}
	}
	return holding(flags)
}

func (q *query) grids() (grids []*grid.Dataset, err error) {
	leaves := q.leaves()
	blocks, err := q.keepOnce(leaves)
	if err != nil {
		return nil, err
	}
	blocks = regroup(blocks, byAxes, overlayEqual)
	order := q.joiningOrder(blocks)
	if couldShareRows(blocks) {
		unlabelled := slices.DeleteFunc(slices.Clone(order), func(name string) bool { return slices.Contains(q.labels, name) })
		blocks = q.overlay(q.joinAll(blocks, unlabelled, true))
	}
	blocks = regroup(q.joinAll(blocks, order, false), byAxes, q.stack)
	if !q.hasEnough(leaves, blocks) {
		return nil, grid.ErrTooFewFiles
	}
	names, overlaps := q.wanted(), []string(nil)
	for _, b := range blocks {
		g, err := q.grid(b, names)
		if err != nil {
			return nil, err
		}
		grids, overlaps = append(grids, g), q.appendOverlaps(overlaps, b)
	}
	if len(overlaps) > 1 {
		overlaps[0] += fmt.Sprintf(", as do %d more files", len(overlaps)-1)
	}
	if overlaps != nil {
		grids[0].Warnings = append(slices.Clip(grids[0].Warnings), overlaps[0]+"; the rows of all are kept")
	}
	return grids, q.ctx.Err()
}

// leaves returns a block for each file that has rows of the table or, if none has, for one that has the table.
func (q *query) leaves() (leaves []*block) {
	var empty *block
	for _, m := range q.members {
		switch leaf := q.leaf(m); {
		case leaf == nil:
			q.rowless = append(q.rowless, m)
		case leaf.cells() == 0:
			empty = leaf
		default:
			leaves = append(leaves, leaf)
		}
	}
	if leaves == nil && empty == nil { // the table's dimensions are in different files
		empty = &block{axes: []*segment{q.segments.of(q.segments.on(fileAxis, "", nil), 0, nil)}, holds: q.asked, first: q.members[0]}
	}
	if leaves == nil {
		return []*block{empty}
	}
	return leaves
}

// leaf returns a file's block of the table, or nil. It is on the table's axes, unless the file has the variables on others.
func (q *query) leaf(m *member) *block {
	var widest *grid.Variable
	leaf := &block{axes: m.segmentsOf(q.dims), first: m}
	leaf.holds = q.holding(func(name string) bool {
		v := m.variables[name]
		if v != nil && (widest == nil || q.named[name] && !q.named[widest.Name] || q.named[name] == q.named[widest.Name] && len(v.Dims) > len(widest.Dims)) {
			widest = v
		}
		return v != nil
	})
	if widest == nil {
		if q.data != nil || len(leaf.axes) < len(q.dims) {
			return nil
		}
		return leaf
	}
	if own := m.dimNames(widest.Dims); slices.ContainsFunc(own, func(name string) bool { return leaf.axis(name) < 0 }) {
		leaf.axes = m.segmentsOf(slices.Concat(q.labels, own))
	}
	return leaf
}

// keepOnce drops the copies of a table that lies beside what the files are joined along, as a land mask does, if all agree.
func (q *query) keepOnce(leaves []*block) (_ []*block, err error) {
	if !q.liesBeside(leaves) {
		return leaves, nil
	}
	var compared []string
	for name := range q.named {
		if !slices.Contains(q.dims, name) {
			compared = append(compared, name)
		}
	}
	if compared == nil {
		compared = q.data
	}
	agree := true
	once := regroup(leaves, func(b *block) []byte { return append(byAxes(b), b.holds...) }, func(copies []*block) []*block {
		for _, name := range compared {
			if agree && err == nil {
				agree, err = q.newColumn(name, q.trusting).agree(copies)
			}
		}
		return copies[:1]
	})
	if !agree {
		return leaves, err
	}
	return once, err
}

// liesBeside reports whether equal leaves can be copies of one thing, rather than records that happen to be alike.
func (q *query) liesBeside(leaves []*block) bool {
	lacks := func(name string) bool { return !slices.Contains(q.dims, name) }
	beside := slices.ContainsFunc(q.differing, func(l *line) bool { return l.kind != types.Null && lacks(l.name) })
	for name := range q.running {
		beside = beside || lacks(name)
	}
	first, isMain := leaves[0], map[string]bool{}
	variables := strings.Split(first.first.signature, "/")
	for _, b := range leaves {
		if b.first.signature != first.first.signature { // files that each have their own variable
			beside = beside || !slices.ContainsFunc(dataNames(b.first.main), func(name string) bool { return slices.Contains(variables, name) })
		}
		for _, axis := range b.axes {
			if d := first.axis(axis.name); axis.values == nil && (q.running[axis.name] || d < 0 || first.axes[d] != axis) {
				return false
			}
		}
		if q.isMain(b) {
			key := string(byAxes(b))
			if isMain[key] {
				return false
			}
			isMain[key] = true
		}
	}
	return beside || q.data == nil
}

// isMain reports whether a leaf is the table that its file is there for.
func (q *query) isMain(leaf *block) bool {
	return slices.ContainsFunc(q.data, func(name string) bool { return slices.Contains(leaf.first.main.Columns, leaf.first.variables[name]) })
}

// joiningOrder returns the blocks' axes: what concat_dim names, then times, then the others from the last.
func (q *query) joiningOrder(blocks []*block) (names []string) {
	for _, first := range []func(*segment) bool{
		func(s *segment) bool { return s.name == q.ConcatDim },
		func(s *segment) bool { return s.kind == types.Timestamp },
		func(*segment) bool { return true },
	} {
		for _, b := range blocks {
			for _, axis := range slices.Backward(b.axes) {
				if first(axis) && !slices.Contains(names, axis.name) {
					names = append(names, axis.name)
				}
			}
		}
	}
	return names
}

// hasEnough reports whether the rows would be the same if the files that were left out had been opened too.
func (q *query) hasEnough(leaves, blocks []*block) bool {
	for _, b := range leaves {
		for _, axis := range b.axes {
			mayRun := q.running[axis.name] || axis == b.axes[0] && len(q.columns) == 1
			if q.partial && axis.values == nil && mayRun && q.named[axis.name] {
				return false
			}
		}
	}
	var files []*member
	for _, b := range blocks {
		files = b.files(files)
	}
	return q.enough == 0 || slices.Equal(files, q.members) && !slices.ContainsFunc(leaves, func(b *block) bool { return !q.isMain(b) })
}
