package rules

import (
	"context"
	"errors"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sparseCells is the share of a box, as one in so many, below which its rows cost less than its cells.
const sparseCells = 16

var (
	errSparse   = errors.New("few of the cells around its rows are selected")
	errLongAxis = errors.New("an axis is too long for the memory limit")
	errNoFree   = errors.New("no key of its partitions is an axis, and its rows are too many to hold as one tile")
	errNoGain   = errors.New("blocks would gain nothing")
)

// need is what one operator asks of the blocks below it.
type need struct {
	groups []*grid.Groups // by axis
	// tileBytes is the working memory for each cell, if each tile must have whole groups.
	tileBytes int64
	// cellBytes is what it holds for each cell of a block.
	cellBytes float64
	closes    bool   // it is an aggregate, so those above it take whole blocks
	holds     bool   // every value of its groups
	sweep     *sweep // nil unless it can take its line in steps
	// optional is set if it can do without blocks, and so cannot be worth a transposition.
	optional bool
}

// blockChain is the operators that one worker takes a block through.
type blockChain struct {
	blocks  *plan.Blocks
	needs   []need
	windows []*plan.Along
	filters []*plan.Filter // that may still drop or flatten tiles
	grouped bool
	// runs is the aggregate that takes the windows' tiles, if its groups are runs for as long as the blocks are swept.
	runs *plan.Aggregate
}

// cutIntoBlocks has windows and large aggregates work on independent blocks of their grids.
func cutIntoBlocks(p *pass, root plan.Node) plan.Node {
	p.chainUpTo(root)
	return root
}

// chainUpTo returns the chain that a node's rows come out of, or nil.
func (p *pass) chainUpTo(n plan.Node) (c *blockChain) {
	for _, input := range n.Inputs() {
		c = p.chainUpTo(*input)
	}
	switch n := n.(type) {
	case *plan.Project:
		return c
	case *plan.Filter:
		if c != nil {
			c.filters = append(c.filters, n)
		}
		return c
	case *plan.Window:
		c, n.ByRows = p.addWindow(c, n)
		return c
	case *plan.Aggregate:
		return p.addAggregate(c, n)
	default:
		return nil
	}
}

func (p *pass) addWindow(c *blockChain, window *plan.Window) (*blockChain, error) {
	if window.Numbers() {
		return nil, nil
	}
	g, err := p.gridOf(window.Input)
	if err != nil {
		return nil, err
	}
	along, need := p.alongOf(window, g)
	if c == nil || c.grouped || p.admit(c, need) != nil {
		if c, err = p.begin(&window.Input, g, need); err != nil {
			return nil, err
		}
	}
	c.keepTiles()
	window.Along, along.Blocks, c.windows = along, c.blocks, append(c.windows, along)
	c.markSwept()
	return c, nil
}

// keepTiles has the filters so far pass on every tile in its shape.
func (c *blockChain) keepTiles() {
	for _, filter := range c.filters {
		filter.KeepsTiles = true
	}
	c.filters = nil
}

func (c *blockChain) markSwept() {
	for _, along := range c.windows {
		along.Swept = c.blocks.Way == plan.Swept && along.Axes.Has(c.blocks.Tiling.Fastest)
	}
	if c.runs != nil && c.blocks.Way == plan.Swept {
		c.runs.Closing, c.runs.Sweep = plan.ByRun, c.blocks
	} else if c.runs != nil {
		c.runs.Closing, c.runs.Sweep = plan.ByTile, nil
	}
}

func (p *pass) addAggregate(c *blockChain, a *plan.Aggregate) *blockChain {
	if a.Dense == nil || a.Phase.TakesStates() || len(a.Dense[0].Scan.Variables()) == 0 {
		return nil
	}
	if c != nil && c.blocks.Grid.Scan == a.Dense[0].Scan {
		need, wanted := p.needOfAggregate(a, c.blocks.Grid, c.blocks.Tiled && !c.grouped)
		if !c.grouped && p.groupsAreRuns(a, need.groups, c.blocks) {
			need.sweep = &sweep{c.blocks.Tiling.Fastest, c.blocks.Falling, float64(groupBytes(a) + 8*int64(len(a.HashedKeys())))}
		}
		if wanted && p.admit(c, need) == nil {
			if need.sweep != nil {
				c.runs = a
				c.keepTiles()
			}
			return c.close(a)
		}
	}
	g, err := p.gridOf(a.Input)
	if err != nil || g.Scan != a.Dense[0].Scan {
		return nil
	}
	need, wanted := p.needOfAggregate(a, g, false)
	if !wanted {
		return nil
	}
	if need.holds {
		narrowInput(a, g)
	}
	if c, err = p.begin(&a.Input, g, need); err != nil {
		return nil
	}
	return c.close(a)
}

// narrowInput leaves an aggregate's input the fewest bytes for each cell, since a transposition holds them all.
// So it drops what only a join below needed, and computes a difference such as tas - mean beforehand.
func narrowInput(a *plan.Aggregate, g plan.Grid) {
	onAxes := g.OnAxes(a.Input)
	bytesOf := func(columns ...*plan.Column) (bytes int) {
		for _, column := range columns {
			if onAxes[column] == nil {
				bytes += column.Type.Layout().Width()
			}
		}
		return bytes
	}
	var computed []plan.Named
	read := columnSet{}
	for _, e := range a.Evaluated() {
		columns := plan.ColumnsOf(*e)
		if (*e).ResultType().Layout().Width() >= bytesOf(columns...) || function.MayFail(*e) || plan.IsVolatile(*e) {
			read.with(columns...)
			continue
		}
		i := slices.IndexFunc(computed, func(item plan.Named) bool { return plan.Equal(item.Expr, *e) })
		if i < 0 {
			i, computed = len(computed), append(computed, plan.Named{Column: &plan.Column{Name: plan.Text(*e), Type: (*e).ResultType()}, Expr: *e})
		}
		*e = computed[i].Column
	}
	if kept, dropped := split(a.Input.Columns(), func(c *plan.Column) bool { return read[c] || onAxes[c] != nil }); dropped != nil || computed != nil {
		a.Input = project(a.Input, append(passing(kept), computed...))
	}
}

func (c *blockChain) close(a *plan.Aggregate) *blockChain {
	if a.Closing = plan.ByBlock; c.blocks.Tiled && !c.grouped {
		a.Closing = plan.ByTile
	}
	c.grouped = true
	c.markSwept()
	return c
}

// needOfAggregate reports too whether blocks are worth having. Above windows, the aggregate takes their tiles.
func (p *pass) needOfAggregate(a *plan.Aggregate, g plan.Grid, aboveWindows bool) (n need, wanted bool) {
	n.groups, n.closes = groupsByAxis(a, g), true
	var tails float64
	stateBytes := groupBytes(a)
	for _, call := range a.Calls {
		if call.Reading != plan.OnlyReading {
			stateBytes += aggregate.BracketBytes
		}
		if aggregate.Bounded(call) || call.Reading != plan.OnlyReading {
			continue
		}
		n.holds = true
		if width := float64(call.Args[0].ResultType().Layout().Width()); call.MostRows > 0 {
			tails += width * float64(aggregate.TailRoom(aggregate.QuantileOf(call).Tail(call.MostRows))) / float64(call.MostRows)
		} else {
			n.cellBytes = max(n.cellBytes, 1.5*width) // lists grow by half
		}
	}
	states := a.Slots() * float64(stateBytes)
	n.cellBytes += tails + states/g.Box.Size()
	if aboveWindows {
		n.tileBytes = tileBytes
	}
	switch {
	case n.holds:
		return n, true
	case !a.IsDense():
		// A key that comes of a window, such as the number of a spell, has more groups the more rows there are.
		return n, aboveWindows
	default:
		n.optional = states < float64(p.sizes().states)
		return n, states > float64(p.sizes().fewStates)
	}
}

// groupsByAxis returns the positions that a dense aggregate takes together.
func groupsByAxis(a *plan.Aggregate, g plan.Grid) []*grid.Groups {
	groups := make([]*grid.Groups, len(g.Box))
	for _, axis := range axisList(g.Varying(), g.Scan) {
		groups[axis] = grid.Together
	}
	for _, dense := range a.Dense {
		groups[dense.Axis] = groupsOf(dense, g.Box[dense.Axis])
	}
	return groups
}

// groupBytes is the size of a group that has no rows.
func groupBytes(a *plan.Aggregate) int64 {
	bytes := int64(1)
	for _, call := range a.Calls {
		states := aggregate.New(call)
		states.Grow(1)
		bytes += states.Bytes()
	}
	return bytes
}

func groupsOf(dense plan.DenseAxis, positions grid.Ranges) *grid.Groups {
	groups := &grid.Groups{Codes: dense.Codes}
	switch groups.Largest(positions) {
	case 1:
		return nil
	case positions.Len():
		return grid.Together
	default:
		return groups
	}
}

// gridOf is plan.GridOf, for a grid that is worth cutting into blocks.
func (p *pass) gridOf(n plan.Node) (plan.Grid, error) {
	g, err := plan.GridOf(n)
	if err != nil {
		return g, err
	}
	hull, _ := g.Scan.Selection.Hull(g.Scan.Bounds())
	if sparseCells*g.Scan.Selection.Count(g.Scan.Bounds()) < hull.Size() {
		return g, errSparse
	}
	if slices.ContainsFunc(g.Scan.Dims, func(dim *grid.Dim) bool { return !axes.Listable(p.state.Memory, dim.Len) }) {
		return g, errLongAxis
	}
	return g, nil
}

// begin puts Blocks above an input, if an operator's need can be met.
func (p *pass) begin(input *plan.Node, g plan.Grid, first need) (*blockChain, error) {
	c := &blockChain{blocks: &plan.Blocks{Unary: plan.Unary{Input: *input}, Grid: g}}
	if err := p.admit(c, first); err != nil {
		return nil, err
	}
	*input = c.blocks
	return c, nil
}

// admit adds a need to a chain and cuts its blocks anew, or leaves it as it is.
func (p *pass) admit(c *blockChain, n need) error {
	needs := append(slices.Clone(c.needs), n)
	cut, err := p.chooseBlocks(c.blocks, needs)
	if err != nil {
		return err
	}
	if n.optional && cut.Way == plan.Transposed && (c.needs == nil || c.blocks.Way != plan.Transposed) {
		return errNoGain
	}
	if cut.Tiled = cut.Tiled || cut.Way == plan.Transposed; cut.Tiled && cut.Positions == nil {
		cut.Positions = make([]plan.Expr, len(cut.Grid.Box))
		for _, axis := range axisList(cut.Grid.Varying(), cut.Grid.Scan) {
			cut.Positions[axis] = plan.CarryPosition(cut.Input, cut.Grid.Scan, axis)
		}
	}
	*c.blocks, c.needs = *cut, needs
	return nil
}

// FreeAxes returns the axes of a scan along which a window, or an aggregate whose states would be as
// large as its rows, can be cut anywhere into parts that are independent. It returns none for other nodes.
func FreeAxes(ctx context.Context, state *statement.State, n plan.Node) (scan *plan.Scan, free vec.Dims) {
	var groups []*grid.Groups
	switch n := n.(type) {
	case *plan.Window:
		g, err := plan.GridOf(n.Input)
		if err != nil {
			return nil, 0
		}
		scan, groups = g.Scan, newPass(ctx, state).partitionsOf(n.Input, n.PartitionBy, g)
	case *plan.Aggregate:
		ranks := slices.ContainsFunc(n.Calls, func(call *plan.AggCall) bool { return aggregate.Of(call).Reduction == aggregate.Ranked })
		if n.Dense == nil || !ranks && (n.IsDense() || !hasWindow(n.Input)) {
			return nil, 0
		}
		scan = n.Dense[0].Scan
		groups = slices.Repeat([]*grid.Groups{grid.Together}, len(scan.Dims))
		hull, _ := scan.Selection.Hull(scan.Bounds())
		for _, dense := range n.Dense {
			groups[dense.Axis] = groupsOf(dense, hull[dense.Axis])
		}
	}
	if scan == nil {
		return nil, 0
	}
	hull, _ := scan.Selection.Hull(scan.Bounds())
	for axis := range groups {
		if groups[axis] == nil && hull != nil && hull[axis].Len() > 1 {
			free |= vec.Dim(axis)
		}
	}
	return scan, free
}

func hasWindow(root plan.Node) bool {
	for n := range plan.Walk(root) {
		if _, ok := n.(*plan.Window); ok {
			return true
		}
	}
	return false
}
