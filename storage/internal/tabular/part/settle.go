package part

import (
	"context"
	"errors"
	"slices"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// The most digits that a DOUBLE and a BIGINT always hold.
const doubleDigits, bigintDigits = 15, 18

// member is a column of one part.
type member struct {
	*Column
	part  *Part
	index int
}

// Settle chooses the types that depend on all of a table's files.
func Settle(ctx context.Context, parts []*Part) error {
	named := map[string][]member{}
	for _, p := range parts {
		for i := range p.Columns {
			if c := &p.Columns[i]; c.WholeDigits > 0 || c.Type.IsInstant() {
				named[c.Name] = append(named[c.Name], member{c, p, i})
			}
		}
	}
	for _, members := range named {
		settleCalendar(members)
		settleWholes(ctx, slices.DeleteFunc(members, func(m member) bool { return m.WholeDigits == 0 }))
	}
	return ctx.Err()
}

// settleCalendar leaves dates of the standard calendar as Arrow labels them, if other files have no calendar.
func settleCalendar(members []member) {
	if slices.ContainsFunc(members, func(m member) bool { return m.Type.Calendar == calendar.Proleptic }) {
		for _, m := range members {
			if m.Type.Calendar == calendar.Standard {
				m.Type.Calendar = calendar.Proleptic
			}
		}
	}
}

// settleWholes gives decimals that have no fraction the first type that keeps them all distinct.
func settleWholes(ctx context.Context, members []member) {
	if !slices.ContainsFunc(members, func(m member) bool { return m.WholeDigits > doubleDigits }) {
		return
	}
	for _, kind := range []types.Kind{types.Int64, types.Uint64} {
		for _, m := range members {
			m.Type = types.Of(kind)
		}
		if !slices.ContainsFunc(members, func(m member) bool { return !m.fits(ctx) }) {
			return
		}
	}
	for _, m := range members {
		m.Type = types.Of(types.String)
		m.Warnings = []string{"column " + m.Name + " has whole numbers of more than 64 bits, so it is read as text; cast it to DOUBLE to compute with it"}
	}
}

// fits reports whether the values are in their type's range. It reads them only where no extent shows that.
func (m member) fits(ctx context.Context) bool {
	if m.Type.Kind == types.Int64 && m.WholeDigits <= bigintDigits {
		return true
	}
	var values vec.Vector
	for block := range m.part.Rows {
		if m.part.Extent != nil {
			if extent := m.part.Extent(block, m.index); extent.Ends != nil || extent.OnlyNulls {
				continue
			}
		}
		if err := m.part.Read(ctx, block, m.index, &values, nil); err != nil {
			return !errors.Is(err, arrowconv.ErrTooLong) // any other is for the query that needs the block
		}
	}
	return true
}
