package rules

import (
	"errors"

	"github.com/ravelsql/ravel/internal/axes"
	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/internal/function"
	"github.com/ravelsql/ravel/internal/grid"
	"github.com/ravelsql/ravel/internal/plan"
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
	selections := []*grid.Selection{scan.Selection}
	exact, rest := split(plan.Conjuncts(above.Cond), func(cond plan.Expr) bool {
		selection, exact := p.selectWhere(scan, cond, true)
		selections = append(selections, selection)
		return exact
	})
	scan.Selection, scan.Pushed = grid.Intersect(selections...), append(scan.Pushed, exact...)
	return filter(scan, rest)
}

// selectWhere returns cells that include those where cond has the wanted value, and whether they are just those.
func (p *pass) selectWhere(scan *plan.Scan, cond plan.Expr, wanted bool) (_ *grid.Selection, exact bool) {
	span, onAxes := scan.AxesOf(cond)
	if !onAxes || len(axisList(span, scan)) > 1 {
		// Taking it apart costs the sum of its axes, rather than their product.
		if not := callOf(cond, "not"); not != nil {
			return p.selectWhere(scan, not.Args[0], !wanted)
		}
		if logic, ok := cond.(*plan.Logic); ok {
			return p.selectParts(scan, logic, wanted)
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
		selection, err = axes.Select(p.ctx, scan, cond)
	}
	if err != nil {
		p.failUnlessValue(err)
		return grid.Everything, false
	}
	return selection, true
}

func (p *pass) selectParts(scan *plan.Scan, logic *plan.Logic, wanted bool) (_ *grid.Selection, exact bool) {
	parts, exact := make([]*grid.Selection, len(logic.Args)), true
	for i, arg := range logic.Args {
		var partExact bool
		parts[i], partExact = p.selectWhere(scan, arg, wanted)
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
