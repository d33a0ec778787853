package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/guard"
)

// cluster is tables under inner joins, which can be joined in any order.
type cluster struct {
	*pass
	tables []*member
	conds  []*condition
	owners map[*plan.Column]*member
	// classes are the sets of columns that conditions equate, directly or not. Any two may be a key.
	classes [][]*plan.Column
	written map[[2]*plan.Column]plan.Expr
	// sampling is set if the order matters enough to look at some rows.
	sampling bool
}

// member is one table of a cluster.
type member struct {
	plan.Node
	id      int
	rows    float64
	columns columnSet
	conds   []*condition // that need it
	classes []int
}

// condition is a conjunct, with the tables that must be joined before it can be tested.
type condition struct {
	plan.Expr
	needs []int
}

func (p *pass) newCluster(join *plan.Join) *cluster {
	c := &cluster{pass: p, owners: map[*plan.Column]*member{}, written: map[[2]*plan.Column]plan.Expr{}}
	c.collect(join)
	c.pairSmallTables()
	c.findNeeds()
	c.findClasses()
	for _, cond := range c.conds {
		for _, id := range cond.needs {
			c.tables[id].conds = append(c.tables[id].conds, cond)
		}
	}
	c.sampling = len(c.tables) > 2 && slices.ContainsFunc(c.tables, func(t *member) bool { return t.rows > 4*sampleRows })
	return c
}

func (c *cluster) collect(n plan.Node) {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind != plan.Inner {
		n = orderJoins(c.pass, n)
		table := &member{Node: n, id: len(c.tables), rows: estimate(n), columns: setOf(n.Columns())}
		for column := range table.columns {
			c.owners[column] = table
		}
		c.tables = append(c.tables, table)
		return
	}
	c.collect(join.Left)
	c.collect(join.Right)
	for _, cond := range plan.Conjuncts(join.Cond) {
		c.conds = append(c.conds, &condition{Expr: cond})
	}
}

// pairSmallTables crosses small tables first if a large one's key is made of them all, as in time = t + lag.
// Joined one at a time, the first would multiply the large table's rows, and no equality could be a key.
func (c *cluster) pairSmallTables() {
	const mostPairs, leastRatio = 1 << 20, 16
	for _, cond := range c.conds {
		equal := callOf(cond.Expr, "=")
		for side := 0; equal != nil && side < 2; side++ {
			large, small, pairs := c.tablesOf(equal.Args[side]), c.tablesOf(equal.Args[1-side]), 1.0
			for _, table := range small {
				pairs *= table.rows
			}
			if len(large) == 1 && len(small) > 1 && !slices.Contains(small, large[0]) && pairs <= min(mostPairs, large[0].rows/leastRatio) {
				c.cross(small)
			}
		}
	}
}

func (c *cluster) tablesOf(e plan.Expr) (tables []*member) {
	for _, column := range plan.ColumnsOf(e) {
		if !slices.Contains(tables, c.owners[column]) {
			tables = append(tables, c.owners[column])
		}
	}
	return tables
}

// cross makes one table of several.
func (c *cluster) cross(tables []*member) {
	first := tables[0]
	for _, other := range tables[1:] {
		first.Node, first.rows = &plan.Join{Kind: plan.Inner, Left: first.Node, Right: other.Node}, first.rows*other.rows
		for column := range other.columns {
			first.columns[column], c.owners[column] = true, first
		}
	}
	c.tables = slices.DeleteFunc(c.tables, func(table *member) bool { return slices.Contains(tables[1:], table) })
	for id, table := range c.tables {
		table.id = id
	}
}

// findNeeds has a condition wait for its columns and its guards. A volatile one waits for all.
func (c *cluster) findNeeds() {
	guardsNeed := map[*plan.Column][]int{}
	for _, cond := range c.conds {
		columns, guarded := plan.ColumnsOf(cond.Expr), guard.Needed(cond.Expr)
		for _, column := range columns {
			if cond.needs = append(cond.needs, c.owners[column].id); guarded {
				cond.needs = append(cond.needs, guardsNeed[column]...)
			}
		}
		if plan.IsVolatile(cond.Expr) {
			for _, table := range c.tables {
				cond.needs = append(cond.needs, table.id)
			}
		}
		slices.Sort(cond.needs)
		cond.needs = slices.Compact(cond.needs)
		for _, column := range columns {
			guardsNeed[column] = append(guardsNeed[column], cond.needs...)
		}
	}
}

// findClasses takes the equalities between columns of different tables out of the conditions.
func (c *cluster) findClasses() {
	classOf := map[*plan.Column]int{}
	class := func(column *plan.Column) int {
		if _, known := classOf[column]; !known {
			classOf[column], c.classes = len(c.classes), append(c.classes, []*plan.Column{column})
		}
		return classOf[column]
	}
	_, c.conds = split(c.conds, func(cond *condition) bool {
		equal := callOf(cond.Expr, "=")
		if equal == nil {
			return false
		}
		a, _ := equal.Args[0].(*plan.Column)
		b, _ := equal.Args[1].(*plan.Column)
		if a == nil || b == nil || a.Type != b.Type || c.owners[a] == c.owners[b] {
			return false
		}
		c.written[[2]*plan.Column{a, b}], c.written[[2]*plan.Column{b, a}] = equal, equal
		if into, from := class(a), class(b); into != from {
			if len(c.classes[into]) < len(c.classes[from]) {
				into, from = from, into
			}
			for _, column := range c.classes[from] {
				classOf[column] = into
			}
			c.classes[into], c.classes[from] = append(c.classes[into], c.classes[from]...), nil
		}
		return true
	})
	for number, columns := range c.classes {
		for _, column := range columns {
			if table := c.owners[column]; !slices.Contains(table.classes, number) {
				table.classes = append(table.classes, number)
			}
		}
	}
}

// equate returns the equality of two columns of a class.
func (c *cluster) equate(a, b *plan.Column) plan.Expr {
	if c.written[[2]*plan.Column{a, b}] == nil {
		equal, err := function.Call("=", a, b)
		c.fail(err)
		c.written[[2]*plan.Column{a, b}] = equal
	}
	return c.written[[2]*plan.Column{a, b}]
}
