package gridding

import "github.com/ravelsql/ravel/internal/sql/plan"

// lineagesOf traces each column of a result.
func lineagesOf(root plan.Node) map[*plan.Column]plan.Lineage {
	tracer, all := plan.Tracer{Equalities: true}, map[*plan.Column]plan.Lineage{}
	for _, column := range root.Columns() {
		all[column] = tracer.Of(root, column)
	}
	return all
}

// cellsOf returns the scan whose cells a plan's rows are, or nil.
func cellsOf(n plan.Node) *plan.Scan {
	for {
		switch node := n.(type) {
		case *plan.Scan:
			return node
		case *plan.Project, *plan.Filter, *plan.Sort, *plan.Limit, *plan.Window:
		default:
			return nil
		}
		n = *n.Inputs()[0]
	}
}

// dropOrder removes a final ORDER BY: a cell's place does not depend on when its row arrives.
func dropOrder(at *plan.Node) {
	switch n := (*at).(type) {
	case *plan.Project:
		dropOrder(&n.Input)
	case *plan.Sort:
		if n.Keep == plan.NoLimit {
			*at = n.Input
		}
	}
}
