package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// prunePlaces does for conditions on coordinates of several dimensions what pruneChunks does for those
// on axes. It comes after that, so that it reads only the coordinates of cells that are still selected.
func prunePlaces(p *pass, n plan.Node) plan.Node {
	above, ok := n.(*plan.Filter)
	if !ok {
		return n
	}
	scan, ok := above.Input.(*plan.Scan)
	if !ok {
		return n
	}
	conds := plan.Conjuncts(above.Cond)
	for {
		first := slices.IndexFunc(conds, func(cond plan.Expr) bool { return isSwept(scan, cond) })
		if first < 0 {
			break
		}
		// Those that read no more than the first does go with it, so that BETWEEN reads its coordinate once.
		// A projection gives both of its coordinates' bounds at once, so there all go together.
		read, projected := setOf(plan.ColumnsOf(conds[first])), readsProjection(scan, conds[first])
		together, rest := split(conds, func(cond plan.Expr) bool {
			return isSwept(scan, cond) && (projected && readsProjection(scan, cond) || !slices.ContainsFunc(plan.ColumnsOf(cond), func(c *plan.Column) bool { return !read[c] }))
		})
		if !p.sweep(scan, together) {
			break
		}
		conds = rest
	}
	// A condition that also reads variables narrows the selection as far as its coordinates allow.
	for _, cond := range conds {
		if implied := impliedOfPlaces(scan, cond); implied != nil && implied != cond {
			pushed := scan.Pushed
			p.sweep(scan, []plan.Expr{implied})
			scan.Pushed = pushed
		}
	}
	return filter(scan, conds)
}

// isSwept reports whether a condition is of coordinates alone, and not only of axes.
func isSwept(scan *plan.Scan, cond plan.Expr) bool {
	_, onAxes := scan.AxesOf(cond)
	_, ok := axes.Spanned(scan, cond)
	return ok && !onAxes
}

func readsProjection(scan *plan.Scan, cond plan.Expr) bool {
	return plan.Any(cond, func(e plan.Expr) bool { return axes.PlaceOf(scan, e) != earth.Neither })
}

// impliedOfPlaces returns a condition for which isSwept holds, and which is true wherever cond is, or nil.
func impliedOfPlaces(scan *plan.Scan, cond plan.Expr) plan.Expr {
	const mostTerms = 64
	terms := 0
	var implied func(plan.Expr) plan.Expr
	implied = func(cond plan.Expr) plan.Expr {
		terms++
		parts, isLogic := cond.(*plan.Logic)
		if _, ok := axes.Spanned(scan, cond); ok {
			return cond
		} else if !isLogic || terms > mostTerms {
			return nil
		}
		var kept []plan.Expr
		for _, part := range parts.Args {
			if part = implied(part); part != nil {
				kept = append(kept, part)
			} else if parts.Or {
				return nil
			}
		}
		if kept == nil {
			return nil
		}
		return logic(parts.Or, kept)
	}
	if cond = implied(cond); cond == nil || !isSwept(scan, cond) {
		return nil
	}
	return cond
}

// sweep makes conditions a part of a scan's selection, and reports whether it could.
func (p *pass) sweep(scan *plan.Scan, conds []plan.Expr) bool {
	sweep, cond := &axes.Sweep{State: p.state, Scan: scan, Within: scan.Selection}, plan.And(conds...)
	var selected []*grid.Selection
	var err error
	if region, call := p.constantRegion(cond); region != nil {
		selected, err = sweep.Regions(p.ctx, call.Args[1], call.Args[2], []plan.Region{region})
	} else {
		doubt, mayHold := otherConvention(scan, conds), p.mayHold(scan, cond)
		sweep.Wanted = func(b earth.Bounds) bool { // a projection's longitudes run from -180 to 180
			return mayHold(b) || doubt.missed != nil && b.West < 0 && mayHold(earth.Bounds{South: b.South, North: b.North, West: b.West + 360, East: b.East + 360})
		}
		if selected, err = sweep.Select(p.ctx, append([]plan.Expr{cond}, doubt.missed...)...); err == nil {
			doubt.warn(p.state, scan.Selection, selected[1:])
		}
	}
	if err != nil {
		p.failUnlessValue(err)
		return false
	}
	scan.Selection, scan.Pushed = grid.Intersect(scan.Selection, selected[0]), append(scan.Pushed, conds...)
	return true
}

// mayHold returns a test of whether a condition could be true at a projection's places within some bounds.
func (p *pass) mayHold(scan *plan.Scan, cond plan.Expr) func(earth.Bounds) bool {
	budget := 256 // terms, since conditions may share their parts
	var test func(cond plan.Expr) func(earth.Bounds) bool
	test = func(cond plan.Expr) func(earth.Bounds) bool {
		terms, isLogic := cond.(*plan.Logic)
		if budget--; !isLogic || budget < 0 {
			return p.termMayHold(scan, cond)
		}
		var parts []func(earth.Bounds) bool
		for _, term := range terms.Args {
			parts = append(parts, test(term))
		}
		return func(b earth.Bounds) bool {
			return slices.ContainsFunc(parts, func(part func(earth.Bounds) bool) bool { return part(b) == terms.Or }) == terms.Or
		}
	}
	return test(cond)
}

func (p *pass) termMayHold(scan *plan.Scan, cond plan.Expr) func(earth.Bounds) bool {
	if region, call := p.constantRegion(cond); region != nil && axes.PlaceOf(scan, call.Args[1]) == earth.Longitude && axes.PlaceOf(scan, call.Args[2]) == earth.Latitude {
		return region.Meets
	}
	if call := callOf(cond, "lon_between"); call != nil && axes.PlaceOf(scan, call.Args[0]) == earth.Longitude && isConst(call.Args[1]) && isConst(call.Args[2]) {
		const slack = 1e-6
		west, east := call.Args[1].(*plan.Const).Value.Float-slack, call.Args[2].(*plan.Const).Value.Float+slack
		return func(b earth.Bounds) bool {
			return !b.Empty() && (earth.Between(b.West, west, east) || earth.Between(west, b.West, b.East))
		}
	}
	subject, operator, bound := comparisonOf(cond)
	role := axes.PlaceOf(scan, subject)
	return func(b earth.Bounds) bool {
		lo, hi := b.South, b.North
		switch role {
		case earth.Neither:
			return true
		case earth.Longitude:
			lo, hi = b.West, b.East
		}
		return (operator[0] == '<' || hi >= bound.Value.Float) && (operator[0] == '>' || lo <= bound.Value.Float)
	}
}

// rasterOf returns the call that has a Raster, if a condition holds only in its region, and whether it holds in all of that.
func rasterOf(cond plan.Expr) (call *plan.Call, exact bool) {
	if call, ok := cond.(*plan.Call); ok && call.Raster != nil {
		return call, true
	}
	subject, operator, bound := comparisonOf(cond)
	if call, ok := subject.(*plan.Call); ok && call.Raster != nil && call.Type.Kind == types.Float64 && operator[0] != '<' {
		if least := bound.Value.Float; least > 0 || least == 0 && operator == ">" {
			return call, least == 0
		}
	}
	return nil, false
}

// constantRegion returns the region in which a condition is true, if its shape is a constant, with its call.
func (p *pass) constantRegion(cond plan.Expr) (plan.Region, *plan.Call) {
	call, exact := rasterOf(cond)
	if !exact {
		return nil, nil
	}
	return p.regionOf(call), call
}

// regionOf returns nil unless the call's shape is a constant.
func (p *pass) regionOf(call *plan.Call) plan.Region {
	shape, ok := call.Args[0].(*plan.Const)
	if !ok || shape.Value.Null {
		return nil
	}
	region, err := call.Raster(shape.Value)
	if err != nil {
		p.failUnlessValue(err)
		return nil
	}
	return region
}

// selectRegion solves a condition on axes whose shape is a constant, line by line.
func (s *selector) selectRegion(cond plan.Expr, wanted bool) (_ *grid.Selection, exact, ok bool) {
	call, exact := rasterOf(cond)
	if call == nil || !wanted {
		return nil, false, false
	}
	span, _ := s.scan.AxesOf(call)
	region := s.regionOf(call)
	if span == 0 || region == nil {
		return nil, false, false
	}
	selected, err := (&axes.Sweep{State: s.state, Scan: s.scan}).Regions(s.ctx, call.Args[1], call.Args[2], []plan.Region{region})
	if err != nil {
		s.failUnlessValue(err)
		return nil, false, false
	}
	return selected[0], exact, true
}
