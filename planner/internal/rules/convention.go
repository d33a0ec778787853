package rules

import (
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// doubt is conditions on longitudes that may be written in another convention than the grid's.
type doubt struct {
	// missed holds, for each, the cells that it leaves out but would take in if they were in its own.
	missed   []plan.Expr
	warnings []string
}

// otherConvention looks at the conditions that compare just a longitude with a number below 0 or above 180.
func otherConvention(scan *plan.Scan, conds []plan.Expr) (d doubt) {
	for _, column := range plan.ColumnsOf(conds...) {
		if read, _ := scan.ReadOf(column); read.Variable == nil || places.RoleOf(read.Variable) != earth.Longitude || earth.InRadians(column.Attrs) {
			continue
		}
		own, _ := split(conds, func(cond plan.Expr) bool { return slices.Equal(plan.ColumnsOf(cond), []*plan.Column{column}) })
		negative, beyond := boundsOutside(plan.And(own...), column)
		switch cond := plan.And(own...); {
		case negative && !beyond:
			d.add(cond, column, ">=", 180, -360, "from 0 to 360")
		case beyond && !negative:
			d.add(cond, column, "<", 0, 360, "from -180 to 180")
		}
	}
	return d
}

// boundsOutside reports whether a column is compared with a number below 0, and with one above 180.
func boundsOutside(cond plan.Expr, column *plan.Column) (negative, beyond bool) {
	plan.Any(cond, func(e plan.Expr) bool {
		call := callOf(e, "=", "<", "<=", ">", ">=", "in", "in_ranges")
		if call == nil || !slices.ContainsFunc(call.Args, func(arg plan.Expr) bool {
			cast := callOf(arg, "cast")
			return arg == plan.Expr(column) || cast != nil && cast.Args[0] == plan.Expr(column)
		}) {
			return false
		}
		for _, arg := range call.Args {
			if bound, ok := arg.(*plan.Const); ok {
				value := bound.Value.Float + float64(bound.Value.Int)
				negative, beyond = negative || value < 0, beyond || value > 180
			}
		}
		return false
	})
	return negative, beyond
}

// add notes a condition for which the longitudes on one side of an edge would be a turn away.
func (d *doubt) add(cond plan.Expr, column *plan.Column, side string, edge, turn int64, convention string) {
	var err error
	call := func(name string, args ...plan.Expr) (e plan.Expr) {
		if err == nil {
			e, err = function.Call(name, args...)
		}
		return e
	}
	number := func(n int64) plan.Expr { return &plan.Const{Value: types.IntValue(n), Literal: plan.IntegerLiteral} }
	turned, beyond, fails := call("+", column, number(turn)), call(side, column, number(edge)), call("not", cond)
	if err != nil || turned.ResultType().Layout() != column.Type.Layout() {
		return
	}
	if missed := plan.And(beyond, fails, plan.Substitute(cond, map[*plan.Column]plan.Expr{column: turned})); !function.MayFail(cond) {
		d.missed = append(d.missed, missed)
		d.warnings = append(d.warnings, fmt.Sprintf(
			"%s runs %s, so %s leaves out places that it seems to mean; lon_between(%[1]s, west, east) takes its bounds in either convention", column.Name, convention, plan.Text(cond)))
	}
}

// warn takes the cells of each of missed.
func (d doubt) warn(state *statement.State, within *grid.Selection, missed []*grid.Selection) {
	for i, cells := range missed {
		if grid.Intersect(within, cells) != grid.Nothing {
			state.Warn(d.warnings[i])
		}
	}
}

// warnOfConvention checks conditions on axes.
func (p *pass) warnOfConvention(scan *plan.Scan, conds []plan.Expr) {
	for _, cond := range conds {
		// Each box of an OR is a condition of its own, unless together they may be one box across the edge.
		if either, ok := cond.(*plan.Logic); ok && len(plan.ColumnsOf(cond)) > 1 && len(either.Args) <= 16 {
			for _, box := range either.Args {
				p.warnOfTerms(scan, plan.Conjuncts(box))
			}
		}
	}
	p.warnOfTerms(scan, conds)
}

func (p *pass) warnOfTerms(scan *plan.Scan, conds []plan.Expr) {
	d := otherConvention(scan, conds)
	for i, missed := range d.missed {
		if span, onAxes := scan.AxesOf(missed); onAxes && axes.Affordable(scan, span) {
			if cells, err := axes.Select(p.ctx, p.state.Session, scan, missed); err == nil && cells != grid.Nothing { // the scan reports an error
				p.state.Warn(d.warnings[i])
			}
		}
	}
}
