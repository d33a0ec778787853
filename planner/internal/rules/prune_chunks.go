package rules

import (
	"errors"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// pruneChunks turns conditions on a scan's axes into a selection of its cells,
// from which the chunks follow. A condition that also reads variables narrows
// the selection as far as its axes allow, and stays as a filter.
func pruneChunks(p *pass, n plan.Node) plan.Node {
	above, ok := n.(*plan.Filter)
	if !ok {
		return n
	}
	scan, ok := above.Input.(*plan.Scan)
	if !ok {
		return n
	}
	p.warnOfConvention(scan, plan.Conjuncts(above.Cond))
	selections, s := []*grid.Selection{scan.Selection}, &selector{p, scan, map[question]answer{}}
	exact, rest := split(plan.Conjuncts(above.Cond), func(cond plan.Expr) bool {
		selection, exact := s.where(cond, true)
		selections = append(selections, selection)
		return exact
	})
	scan.Selection, scan.Pushed = grid.Intersect(selections...), append(scan.Pushed, exact...)
	return filter(scan, rest)
}

// selector finds cells of one scan. It answers each question once, since conditions may share their parts.
type selector struct {
	*pass
	scan    *plan.Scan
	answers map[question]answer
}

type question struct {
	cond   plan.Expr
	wanted bool
}

type answer struct {
	selection *grid.Selection
	exact     bool
}

// where returns cells that include those where cond has the wanted value, and whether they are just those.
func (s *selector) where(cond plan.Expr, wanted bool) (_ *grid.Selection, exact bool) {
	a, known := s.answers[question{cond, wanted}]
	if !known {
		a.selection, a.exact = s.solve(cond, wanted)
		s.answers[question{cond, wanted}] = a
	}
	return a.selection, a.exact
}

func (s *selector) solve(cond plan.Expr, wanted bool) (_ *grid.Selection, exact bool) {
	scan := s.scan
	if selection, ok := selectCounted(scan, cond); ok && wanted {
		return selection, true
	}
	if selection, exact, ok := s.selectRegion(cond, wanted); ok {
		return selection, exact
	}
	span, onAxes := scan.AxesOf(cond)
	if !onAxes || len(axisList(span, scan)) > 1 || !axes.Affordable(scan, span) {
		// Taking it apart costs the sum of its axes, rather than their product.
		if not := callOf(cond, "not"); not != nil {
			return s.where(not.Args[0], !wanted)
		}
		if logic, ok := cond.(*plan.Logic); ok {
			return s.parts(logic, wanted)
		}
	}
	if !onAxes || !axes.Affordable(scan, span) {
		return grid.Everything, false
	}
	var selection *grid.Selection
	var err error
	if !wanted {
		cond, err = function.Call("not", cond)
	}
	if err == nil {
		selection, err = axes.Select(s.ctx, s.state.Session, scan, cond)
	}
	if err != nil {
		s.failUnlessValue(err)
		return grid.Everything, false
	}
	return selection, true
}

// selectCounted solves a comparison of a dimension that counts from 0 with a
// number. Such a dimension may be far too long to go through.
func selectCounted(scan *plan.Scan, cond plan.Expr) (_ *grid.Selection, ok bool) {
	subject, operator, bound := comparisonOf(cond)
	column, _ := subject.(*plan.Column)
	read, isRead := scan.ReadOf(column)
	if !isRead || read.Variable == nil || read.Variable.Role != grid.Index || !isSigned(bound.Value.Type) {
		return nil, false
	}
	axis, _ := scan.AxisOf(read)
	length := scan.Dims[axis].Len
	at := int(max(-1, min(bound.Value.Int, int64(length))))
	lo, hi := max(at, 0), min(at, length-1)+1 // of the positions that are equal
	r := map[string]grid.Range{
		"=": {Lo: lo, Hi: hi}, "<": {Hi: lo}, "<=": {Hi: hi}, ">": {Lo: hi, Hi: length}, ">=": {Lo: lo, Hi: length},
	}[operator]
	if r.Len() == 0 {
		return grid.Nothing, true
	}
	return grid.Along(axis, grid.Ranges{r}), true
}

func isSigned(t types.Type) bool { return t.IsNumeric() && t.Kind <= types.Int64 }

func (s *selector) parts(logic *plan.Logic, wanted bool) (_ *grid.Selection, exact bool) {
	parts, exact := make([]*grid.Selection, len(logic.Args)), true
	for i, arg := range logic.Args {
		var partExact bool
		parts[i], partExact = s.where(arg, wanted)
		exact = exact && partExact
	}
	if logic.Or == wanted {
		return grid.Union(parts...), exact
	}
	return grid.Intersect(parts...), exact
}

// failUnlessValue forgives an expression that fails at some position: other conditions may exclude it.
func (p *pass) failUnlessValue(err error) {
	if !errors.Is(err, fault.ErrValue) {
		p.fail(err)
	}
}
