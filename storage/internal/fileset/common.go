package fileset

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// requireCommon lets one file's copy of a coordinate such as lat(y, x) stand for
// all of them. They may be large, so they are compared only when a query reads it.
func (s *set) requireCommon(whole, first *grid.Variable, in *member) {
	if first.Cells == nil || len(s.members) == 1 {
		return
	}
	whole.Cells = chunks.Common(first.Cells, func(ctx context.Context, session *chunks.Session) (verdict, err error) {
		for _, m := range s.members {
			other := m.variables[first.Name]
			if other == nil || m == in {
				continue
			}
			same := slices.EqualFunc(first.Dims, other.Dims, func(a, b *grid.Dim) bool { return a.Name == b.Name && a.Len == b.Len })
			if same {
				same, err = session.Same(ctx, first, other, equal)
			}
			if m.Release(); err != nil {
				return nil, err
			}
			if !same {
				return fault.New(fault.ErrQuery, "%s and %s are on different grids: the coordinate %s has different values in them",
					in.Origin.Name, m.Origin.Name, first.Name), nil
			}
		}
		return nil, nil
	})
}
