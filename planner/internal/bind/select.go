package bind

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// block is one SELECT being bound.
type block struct {
	*binder
	env
	whole     *ast.Query  // whose body it is, or nil
	syntax    *ast.Select // with COLUMNS written out
	order     []ast.Order
	from      *namespace
	scans     []*gridScan
	samplings []sampling
	// While scansOpen, they may still gain columns, and what needs their whole plans waits in afterScans.
	scansOpen  bool
	afterScans []func() error

	items   []*item // the select list, with stars expanded
	hidden  []*item // computed only to sort or to tell rows apart
	aliases map[string][]*item

	where, having, qualify plan.Expr
	grouping
	windows     []*plan.Window
	windowCalls map[windowCallPlace][]*plan.WindowCall
	unnested    unnesting
	subqueries  map[*plan.Column]*subquery // by the columns that each adds
	// computed says which columns are the results of aggregates, of window calls and of unnest.
	computed map[*plan.Column]stage
	needs    map[plan.Expr]needs
	// mentions holds where each column is last named above the aggregation.
	mentions map[*plan.Column]int
}

// stage is a set of the steps of a SELECT that compute over several rows.
type stage uint8

const (
	aggregates stage = 1 << iota
	windows
	unnests
)

// item is one column of a block's result.
type item struct {
	plan.Named
	offset int
	syntax ast.Expr // nil for a column of *
}

func (b *binder) newBlock(around env) *block {
	return &block{
		binder:     b,
		env:        around,
		syntax:     &ast.Select{},
		from:       &namespace{relation: &columnList{}},
		aliases:    map[string][]*item{},
		subqueries: map[*plan.Column]*subquery{},
		computed:   map[*plan.Column]stage{},
		needs:      map[plan.Expr]needs{},
		mentions:   map[*plan.Column]int{},
	}
}

// selection binds a SELECT, with the ORDER BY of the query whose body it is.
func (b *block) selection(syntax *ast.Select, q *ast.Query) (plan.Node, error) {
	node, order, err := b.bindRows(syntax, q)
	if err != nil {
		return nil, err
	}
	if b.isGrouped() {
		if node, err = b.aggregate(node); err != nil {
			return nil, err
		}
	}
	node = b.filter(node, b.having)
	for _, window := range b.windows {
		window.Input = b.attach(node, expressionsOf(window)...)
		node = window
	}
	return b.result(b.unnested.repeat(b.filter(node, b.qualify)), order)
}

// bindRows binds every clause, and returns the rows that pass WHERE.
func (b *block) bindRows(syntax *ast.Select, q *ast.Query) (_ plan.Node, order ordering, err error) {
	b.whole, b.syntax, b.order, b.scansOpen = q, syntax, q.OrderBy, true
	if err := b.bindClauses(); err != nil {
		return nil, order, err
	}
	if order, err = b.ordering(b.order, q.OrderByAll); err != nil {
		return nil, order, err
	}
	for _, scan := range b.scans {
		if err := scan.finish(); err != nil {
			return nil, order, err
		}
	}
	if err := b.takeSamples(); err != nil {
		return nil, order, err
	}
	b.scansOpen = false
	for _, work := range b.afterScans {
		if err := work(); err != nil {
			return nil, order, err
		}
	}
	return b.filter(b.from.node, b.where), order, nil
}

func (b *block) bindClauses() (err error) {
	switch {
	case b.syntax.From == nil:
		b.from.node = emptyRow()
	case b.from.node == nil: // unless over has bound it
		if b.from, err = b.table(b.syntax.From); err != nil {
			return err
		}
	}
	if b.syntax.Sample != nil {
		b.sampled(b.from, b.syntax.Sample)
	}
	if err := b.writeOutColumns(); err != nil {
		return err
	}
	if err := b.bindItems(); err != nil {
		return err
	}
	if b.where, err = b.in("WHERE", 0).filterCondition(b.syntax.Where); err != nil {
		return err
	}
	// By now the block has named the variables that decide what * means.
	if err := b.expandStars(); err != nil {
		return err
	}
	if err := b.bindGroupBy(); err != nil {
		return err
	}
	if b.having, err = b.aboveGroups("HAVING", aggregates).filterCondition(b.syntax.Having); err != nil {
		return err
	}
	if b.qualify, err = b.aboveGroups("QUALIFY", aggregates|windows).filterCondition(b.syntax.Qualify); err != nil {
		return err
	}
	if b.qualify != nil && b.windows == nil {
		return invalid(b.syntax.Qualify.Offset(), "QUALIFY needs a window function, in it or in the select list; use WHERE or HAVING")
	}
	return nil
}

// bindItems binds the select list, and leaves a nil for each star.
func (b *block) bindItems() (err error) {
	b.items = make([]*item, len(b.syntax.Items))
	for i, written := range b.syntax.Items {
		if _, star := written.Expr.(*ast.Star); star {
			continue
		}
		if b.items[i], err = b.bindItem(written); err != nil {
			return err
		}
	}
	return nil
}

func (b *block) bindItem(written ast.Item) (*item, error) {
	loose, err := b.in("SELECT", aggregates|windows|unnests).expr(written.Expr)
	if err != nil {
		return nil, err
	}
	e, err := b.settled.Settle(loose)
	if err != nil {
		return nil, fault.At(written.Expr.Offset(), err)
	}
	it := &item{named(b.nameOf(written), e), written.Expr.Offset(), written.Expr}
	if literal, ok := loose.(*plan.Const); ok {
		b.literals[it.Column] = literal
	}
	if written.Alias != "" {
		key := strings.ToLower(written.Alias)
		b.aliases[key] = append(b.aliases[key], it)
	}
	return it, nil
}

// nameOf names a result. A column is spelled as its table spells it.
func (b *block) nameOf(written ast.Item) string {
	name, ok := written.Expr.(*ast.Name)
	if !ok || written.Alias != "" {
		return cmp.Or(written.Alias, written.Text)
	}
	if found := b.from.lookup(name); len(found) == 1 {
		return found[0].name
	}
	return name.Parts[len(name.Parts)-1]
}

func (b *block) expandStars() error {
	var items []*item
	for i, written := range b.syntax.Items {
		star, ok := written.Expr.(*ast.Star)
		if !ok {
			items = append(items, b.items[i])
			continue
		}
		columns, err := b.starColumns(star)
		if err != nil {
			return err
		}
		for _, column := range columns {
			var it *item
			if column.value == nil {
				it = &item{Named: named(column.name, column.use(star.Offset())), offset: star.Offset()}
			} else if it, err = b.bindItem(ast.Item{Expr: column.value, Alias: column.name}); err != nil {
				return err
			}
			items = append(items, it)
		}
	}
	if b.items = items; items == nil {
		return invalid(b.syntax.Offset(), "the select list has no columns")
	}
	return nil
}

// ordinal returns the item that a whole number stands for, or nil if e is anything else.
func (b *block) ordinal(e ast.Expr, clause string) (*item, error) {
	literal, ok := e.(*ast.Literal)
	if !ok || literal.Kind != ast.NumberLiteral {
		return nil, nil
	}
	n, err := strconv.Atoi(literal.Text)
	if err != nil || n < 1 || n > len(b.items) {
		return nil, invalid(e.Offset(), "%s %s is not a position in the select list, which runs from 1 to %d", clause, literal.Text, len(b.items))
	}
	return b.items[n-1], nil
}

// reads returns the columns that an expression needs, those of its subqueries' conditions included.
func (b *block) reads(e plan.Expr) []*plan.Column {
	columns := plan.ColumnsOf(e)
	seen := map[*subquery]bool{nil: true}
	for i := 0; i < len(columns); i++ {
		if sub := b.subqueries[columns[i]]; !seen[sub] && sub.Cond != nil {
			seen[sub] = true
			columns = append(columns, plan.ColumnsOf(sub.Cond)...)
		}
	}
	return columns
}

// needs is what must run before an expression can.
type needs struct {
	stages   stage
	subquery bool
}

// needsOf remembers its answers, since each alias may be a part of the next.
func (b *block) needsOf(e plan.Expr) (all needs) {
	if column, ok := e.(*plan.Column); ok {
		all = needs{b.computed[column], b.subqueries[column] != nil}
		if all.subquery {
			for _, read := range b.reads(e) {
				all.stages |= b.computed[read]
			}
		}
		return all
	}
	all, known := b.needs[e]
	if operands := plan.Operands(e); !known && operands != nil {
		for _, operand := range operands {
			part := b.needsOf(operand)
			all = needs{all.stages | part.stages, all.subquery || part.subquery}
		}
		b.needs[e] = all
	}
	return all
}

// stagesOf returns the stages that must run before an expression can.
func (b *block) stagesOf(e plan.Expr) stage { return b.needsOf(e).stages }

func expressionsOf(node plan.Node) []plan.Expr {
	var exprs []plan.Expr
	for _, e := range node.Expressions() {
		exprs = append(exprs, *e)
	}
	return exprs
}
