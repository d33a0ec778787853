package rules

import (
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// canFail reports whether an expression of a node's columns could be an error, were
// the node's filters left out. One of axes alone is tried along them, so that it may still prune.
func (p *pass) canFail(e plan.Expr, n plan.Node) bool {
	if !function.MayFail(e) {
		return false
	}
	from, ok := trace(n, e, nil)
	if !ok {
		return true
	}
	if span, _ := from.scan.AxesOf(from.expr); !axes.Affordable(from.scan, span) {
		return true
	}
	missing, err := function.Call("is null", from.expr) // a condition, whatever e is
	if err == nil {
		_, err = axes.Select(p.ctx, p.state.Session, from.scan, missing)
	}
	p.failUnlessValue(err)
	return err != nil
}
