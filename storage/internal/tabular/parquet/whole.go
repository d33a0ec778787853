package parquet

import (
	"context"
	"fmt"

	"github.com/ravelsql/ravel/internal/base/fault"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// EachBlock gives use all of a file's rows, a block at a time, by the names of the columns
// that it wants. Binary values are strings. A column that the file lacks is left out.
func EachBlock(ctx context.Context, file source.File, wanted map[string]types.Layout, use func(rows int, columns map[string]*vec.Vector) error) error {
	t := &table{file: file, cursors: new([]*part.Shelf[cursor])}
	if err := t.open(ctx); err != nil {
		return err
	}
	kept := cache.Private()
	defer kept.Close()
	for i := range t.columns {
		*t.cursors = append(*t.cursors, part.NewShelf[cursor](kept))
		if c := &t.columns[i]; c.convert == nil && c.physical == meta.ByteArray {
			c.convert, t.part.Columns[i].Type = fromText, types.Of(types.String)
		}
	}
	for number, rows := range t.part.Rows {
		columns := map[string]*vec.Vector{}
		for i, column := range t.part.Columns {
			layout, isWanted := wanted[column.Name]
			if !isWanted || t.columns[i].convert != nil && column.Type.Kind == types.Null {
				continue
			}
			if t.columns[i].convert == nil || column.Type.Layout() != layout {
				return fault.New(fault.ErrCorrupt, "%s: the column %q cannot be %s", file.Name(), column.Name, column.Stored)
			}
			columns[column.Name] = new(vec.Vector)
			if err := t.read(ctx, number, i, columns[column.Name], nil); err != nil {
				return err
			}
		}
		if err := use(rows, columns); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return nil
}
