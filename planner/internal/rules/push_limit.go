package rules

import "github.com/ravelsql/ravel/internal/sql/plan"

// pushLimit tells a sort or a scan how few of its rows matter.
func pushLimit(_ *pass, n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok || limit.Count == plan.NoLimit || limit.Count+limit.Skip <= 0 { // or overflows
		return n
	}
	for input := limit.Input; ; {
		switch input := input.(type) {
		case *plan.Sort:
			input.Keep = limit.Count + limit.Skip
		case *plan.Scan:
			input.Enough = limit.Count + limit.Skip
		}
		project, ok := input.(*plan.Project)
		if !ok {
			return n
		}
		input = project.Input
	}
}
