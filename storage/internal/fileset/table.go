package fileset

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular"
)

// openTable opens files of plain rows, or only the first that hold so many, if that is positive. It reports whether it opened all.
func (s *set) openTable(ctx context.Context, first *File, numbers []int32, rows int64) (_ *grid.Dataset, whole bool, err error) {
	for n := 1; n < len(numbers) && rows > 0 && !first.Guessed; n *= 2 {
		table, err := s.tableOf(ctx, first, numbers[:n])
		if err == nil && table.Tables[0].Cells() >= float64(rows) {
			return table, false, nil
		}
	}
	table, err := s.tableOf(ctx, first, numbers)
	return table, true, err
}

func (s *set) tableOf(ctx context.Context, first *File, numbers []int32) (*grid.Dataset, error) {
	places, numberOf := make([]source.Location, len(numbers)), make(map[string]int, len(numbers))
	for i, number := range numbers {
		places[i], numberOf[s.Places[number].File.Name()] = s.Places[number], int(number)
	}
	parts, err := first.OpenTable(ctx, places)
	if err != nil {
		return nil, err
	}
	table, err := tabular.FromSet(parts)
	if err != nil {
		return nil, err
	}
	for _, column := range s.columns {
		own := slices.IndexFunc(table.Variables, func(v *grid.Variable) bool { return v.Name == column.name })
		switch {
		case own < 0:
			tabular.AddFileColumn(table, parts, column.variable(), func(file string) types.Value { return column.values.Value(numberOf[file]) })
		case table.Variables[own].Hidden:
		case !column.yields:
			return nil, column.clash(places[0].Name)
		case len(numbers) < len(s.Places):
			return nil, grid.ErrTooFewFiles // they were chosen by what is not the column
		}
	}
	dataset := s.dataset()
	dataset.Format, dataset.Attrs, dataset.Warnings = table.Format, table.Attrs, table.Warnings
	dataset.Variables, dataset.Tables = table.Variables, table.Tables
	return dataset, nil
}
