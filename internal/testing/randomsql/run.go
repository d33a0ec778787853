package randomsql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/klauspost/compress/zstd"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/stats"
)

// patience is how long a query may take before it counts as hanging.
const patience = 2 * time.Minute

// Formats are the forms in which a world can be stored.
func Formats() []string { return []string{"memory", "zarr2", "zarr3", "netcdf", "set"} }

// Open returns an engine that has the world in a format, with chunks and files cut as the seed says.
func (w *World) Open(ctx context.Context, format string, seed uint64, options ravel.Options) (*ravel.Engine, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16))
	if err != nil {
		return nil, err
	}
	engine, d := ravel.New(options), newDice(seed, 1)
	for _, g := range slices.Concat(w.grids, w.tables) {
		files, source := fstest.MapFS{}, g.name
		switch {
		case slices.Contains(w.tables, g) && g.calendar == calendar.Proleptic && d.percent(70):
			err = errors.Join(err, g.registerRows(ctx, engine, d))
			continue
		case format == "zarr2":
			zarrWriter{d, 2, files, encoder}.write(g)
		case format == "zarr3":
			zarrWriter{d, 3, files, encoder}.write(g)
		case format == "memory" || g.cells(g.dims) == 0:
			err = errors.Join(err, engine.RegisterGrid(g.name, each(g.storedVariables(), g.inMemory)...))
			continue
		case format == "netcdf":
			files[source] = &fstest.MapFile{Data: g.netcdf()}
		default:
			source = "*.nc"
			for i, piece := range some(d, g.pieces(d), g.cells(g.dims)) {
				files[fmt.Sprint(i, ".nc")] = &fstest.MapFile{Data: piece.netcdf()}
			}
		}
		err = errors.Join(err, engine.Register(ctx, g.name, source, ravel.WithFS(files)))
	}
	return engine, err
}

// Convert replaces each grid that has a cell by what a function makes of its classic NetCDF file.
func (w *World) Convert(ctx context.Context, engine *ravel.Engine, convert func(classic []byte) ([]byte, error)) error {
	for _, g := range where(w.grids, func(g *grid) bool { return g.cells(g.dims) > 0 }) {
		data, err := convert(g.netcdf())
		if err == nil {
			err = registerFile(ctx, engine, g.name, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func registerFile(ctx context.Context, engine *ravel.Engine, name string, data []byte) error {
	return engine.Register(ctx, name, name, ravel.WithFS(fstest.MapFS{name: {Data: data}}))
}

func (g *grid) inMemory(v *variable) ravel.Variable {
	return ravel.Variable{Name: v.name, Dims: v.dims, Shape: g.shape(v.dims), Values: v.form.stored(v.values), Attrs: g.attrs(v)}
}

// Row holds nil for NULL, a float64 for a number, a bool, or a string.
// A time or a duration is its microseconds, then "us".
type Row []any

// Run returns the whole answer to a query, and its profile.
func Run(ctx context.Context, engine *ravel.Engine, sql string) ([]Row, *stats.Profile, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sql, err := makeViews(ctx, engine, sql)
	if err != nil {
		return nil, nil, err
	}
	result, err := engine.Query(ctx, sql, parameters()...)
	if err != nil {
		return nil, nil, err
	}
	rows, err := Read(result)
	return rows, result.Profile(), err
}

const endOfStatement = ";\n"

func parameters() []any { return []any{1, 2, 3, 4} }

// makeViews runs all the statements but the last, which it returns.
func makeViews(ctx context.Context, engine *ravel.Engine, sql string) (string, error) {
	statements := strings.Split(sql, endOfStatement)
	for _, statement := range statements[:len(statements)-1] {
		if _, _, err := Run(ctx, engine, statement); err != nil {
			return "", err
		}
	}
	return statements[len(statements)-1], nil
}

// Read returns all of a result's rows, and releases it.
func Read(result *ravel.Result) ([]Row, error) {
	defer result.Release()
	rows := []Row{}
	for result.Next() {
		record := result.RecordBatch()
		for i := range int(record.NumRows()) {
			rows = append(rows, each(record.Columns(), func(column arrow.Array) any { return cell(column, i) }))
		}
	}
	return rows, result.Err()
}

func cell(column arrow.Array, i int) any {
	if column.IsNull(i) || column.DataType().ID() == arrow.NULL {
		return nil
	}
	switch column := column.(type) {
	case *array.Timestamp:
		return fmt.Sprint(int64(column.Value(i)), "us")
	case *array.Date32:
		return fmt.Sprint(column.Value(i).ToTime().UnixMicro(), "us")
	case *array.Duration:
		return fmt.Sprint(int64(column.Value(i)), "us")
	case *array.Boolean:
		return column.Value(i)
	case *array.Int8:
		return float64(column.Value(i))
	case *array.Int16:
		return float64(column.Value(i))
	case *array.Int32:
		return float64(column.Value(i))
	case *array.Int64:
		return float64(column.Value(i))
	case *array.Uint8:
		return float64(column.Value(i))
	case *array.Uint16:
		return float64(column.Value(i))
	case *array.Uint32:
		return float64(column.Value(i))
	case *array.Uint64:
		return float64(column.Value(i))
	case *array.Float32:
		return float64(column.Value(i))
	case *array.Float64:
		return column.Value(i)
	default:
		return strings.Clone(column.ValueStr(i)) // the record's memory is reused
	}
}
