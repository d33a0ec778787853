// Package part is what the formats of plain tables have in common: the description
// of one file's rows, and the means to read them a block at a time.
package part

import (
	"context"
	"errors"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// ErrNotATable is in the error of a file whose content is that of no known format.
var ErrNotATable = errors.New("is not a Zarr store, a NetCDF, HDF5, GRIB or TIFF file, or a CSV, Parquet or Arrow table")

// Set is the files of one table.
type Set struct {
	Format   string
	Parts    []*Part
	Warnings []string
}

// Part is the rows in one file.
type Part struct {
	Name    string
	Attrs   types.Attrs
	Columns []Column // with distinct names
	Rows    []int    // in each block; never 0
	// Read makes dst a column's values in a block. It is safe for concurrent use.
	Read func(ctx context.Context, block, column int, dst *vec.Vector, clock *meter.Clock) error
	// Extent, if the format has statistics, bounds what Read would give.
	Extent func(block, column int) grid.Extent
}

// Column describes a column. All but its last field are those of a grid.Variable.
type Column struct {
	Name        string
	Type        types.Type
	Attrs       types.Attrs
	Stored      string
	Unsupported error
	Warnings    []string
	// WholeDigits is the precision of decimals that have no fraction. Read gives them the Type that Settle chooses.
	WholeDigits int
}

// NameColumns makes names usable as DuckDB does: an empty one becomes
// column0, column1 and so on by its position, and a repeated x becomes x_1, x_2.
func NameColumns(columns []Column) {
	owners, repeats := make(map[string]int, len(columns)), map[string]int{}
	for i := len(columns) - 1; i >= 0; i-- {
		owners[columns[i].Name] = i
	}
	for i := range columns {
		base := columns[i].Name
		if base == "" {
			base = "column" + strconv.Itoa(i)
		}
		name := base
		for owner, taken := owners[name]; taken && owner != i; owner, taken = owners[name] {
			repeats[base]++
			name = base + "_" + strconv.Itoa(repeats[base])
		}
		columns[i].Name, owners[name] = name, i
	}
}

// OpenAll opens files in parallel. Of several errors it returns the first file's.
func OpenAll[T any](ctx context.Context, files []source.File, open func(source.File) (T, error)) ([]T, error) {
	opened, errs := make([]T, len(files)), make([]error, len(files))
	workers, failed := errgroup.WithContext(ctx)
	if workers.SetLimit(runtime.GOMAXPROCS(0)); files[0].Remote() {
		workers.SetLimit(remoteRequests)
	}
	for i, file := range files {
		if failed.Err() != nil {
			break
		}
		workers.Go(func() (err error) {
			defer func() { errs[i] = err }()
			defer fault.Contain(&err)
			defer file.Release()
			opened[i], err = open(file)
			return err
		})
	}
	_ = workers.Wait() // whose error is the earliest in time
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return opened, ctx.Err()
}

// remoteRequests is how many remote files are opened at once.
const remoteRequests = 16
