package fileset

import (
	"cmp"
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// arrangedTogether returns the pieces with the names and the dimensions that their variables would have in one file.
func (s *set) arrangedTogether(ctx context.Context, session grid.Session, pieces []*piece) ([]*piece, error) {
	var siblings []format.Sibling
	for _, p := range pieces {
		if p.Sibling != nil {
			siblings = append(siblings, p.Sibling)
		}
	}
	if len(siblings) < 2 {
		return pieces, nil
	}
	var arranged []*piece
	roots := siblings[0].Together(siblings)
	for _, old := range pieces {
		if old.Sibling == nil {
			arranged = append(arranged, old)
			continue
		}
		for _, root := range roots[0] {
			file := *old.File
			file.Draft = file.Redraft(root)
			p, err := s.newPiece(ctx, session, old.number, &file)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			arranged = append(arranged, p)
		}
		roots = roots[1:]
	}
	return arranged, nil
}

// labelSiblings takes each scalar that the labels so far leave in doubt, whatever variables the files have.
// A sibling's scalars place its fields, so that a field at one level is not paired with those at another.
func (y *survey) labelSiblings() {
	siblings := slices.DeleteFunc(slices.Clone(y.members), func(m *member) bool { return m.Sibling == nil })
	names := []string{"time", "step", "number"} // before the levels, which only some files have
	for _, m := range siblings {
		names = appendNew(names, slices.DeleteFunc(slices.Clone(m.names), func(name string) bool { return !m.hasScalar(name) }))
	}
	for _, name := range names {
		seen := map[string]*segment{}
		for _, m := range siblings {
			if !m.hasScalar(name) {
				continue
			}
			key := string(appendSegments(nil, m.segmentsOf(y.labels)))
			if seen[key] != nil && seen[key] != m.axes[name] {
				y.labels = append(y.labels, name)
				break
			}
			seen[key] = m.axes[name]
		}
	}
}
