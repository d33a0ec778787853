package bind

import (
	"errors"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// rightOf binds the right side of a join. It also returns its correlation with the left, or nil if it has none.
// As in DuckDB, the word LATERAL can be left out; then a name means the left's only if it means nothing else.
func (b *block) rightOf(left *namespace, right ast.Table) (*namespace, *correlation, error) {
	if _, derived := right.(*ast.Derived); !hasLateral(right) {
		from, err := b.table(right)
		if !derived || !errors.Is(err, errNoColumn) {
			return from, nil, err
		}
	}
	outside := *b
	edge := &boundary{site: outside.in("LATERAL", 0), used: map[*plan.Column]bool{}}
	edge.site.visible, b.outer = left, edge
	from, err := b.table(right)
	b.outer = outside.outer
	if c := correlationOf(edge); len(c.outer) > 0 {
		return from, c, err
	}
	return from, nil, err
}

func hasLateral(t ast.Table) bool {
	if join, ok := t.(*ast.Join); ok {
		return hasLateral(join.Right) || hasLateral(join.Left)
	}
	derived, ok := t.(*ast.Derived)
	return ok && derived.Lateral
}

// joinLaterally has a join's right side unnested, once the block's scans have all their columns.
func (b *block) joinLaterally(join *plan.Join, c *correlation) error {
	if join.Kind.KeepsRight() {
		return fault.New(fault.ErrQuery, "the right side of a RIGHT or FULL JOIN cannot use columns of its left")
	}
	b.afterScans = append(b.afterScans, func() error {
		conds, err := c.unnest(&join.Right)
		join.Cond = plan.And(append(conds, plan.Conjuncts(join.Cond)...)...)
		var later []plan.Expr
		if leadsTo(b.from.node, join) {
			later = plan.Conjuncts(b.where)
		}
		c.domain.fill(&join.Left, later...)
		return err
	})
	return nil
}

// leadsTo reports whether each row of a FROM clause starts with one of a join's, so that WHERE can be applied to those.
func leadsTo(from plan.Node, join *plan.Join) bool {
	above, ok := from.(*plan.Join)
	return ok && (above == join || !above.Kind.KeepsRight() && leadsTo(above.Left, join))
}
