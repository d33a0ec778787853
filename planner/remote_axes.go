package planner

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// concurrentAxes bounds the axes that are fetched at once.
const concurrentAxes = 16

// fetchRemoteAxes loads side by side the axes that a plan names, which the rules would load one
// after another. A failure is left for whatever does turn out to need that axis.
func fetchRemoteAxes(ctx context.Context, session grid.Session, root plan.Node) {
	var group errgroup.Group
	group.SetLimit(concurrentAxes)
	for n := range plan.Walk(root) {
		scan, ok := n.(*plan.Scan)
		if !ok || !scan.Dataset.Remote {
			continue
		}
		for _, read := range scan.Reads {
			if v := read.Variable; v != nil && v.Axis != nil {
				group.Go(func() (err error) {
					defer fault.Contain(&err)
					_, err = session.Axis(ctx, v)
					return err
				})
			}
		}
	}
	_ = group.Wait()
}
