// Package features reads tables of shapes: GeoJSON and shapefiles. Each feature
// is a row, with its properties and then a column geom.
//
// Opening a file notes where each shape is. Shapes are decoded when a query reads them, a block at a time.
package features

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth/shape"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Column is the name of the shapes in any table of them.
const Column = "geom"

const blockRows, blockBytes = 1 << 16, 4 << 20

// extent is where something is in a file.
type extent struct{ start, end int64 }

// table is the features of one file.
type table struct {
	file   source.File
	shapes []extent // by row
	// decode returns nil for a feature that has no shape.
	decode func(encoded []byte) (*geometry.Geometry, error)

	properties []part.Column
	// fill sets the values of a property from a row on, which start out NULL.
	fill     func(ctx context.Context, property, first int, dst *vec.Vector) error
	rowBytes int64 // that fill reads
}

func (t *table) add(at extent) error {
	if len(t.shapes) == limits.Features {
		return fault.New(fault.ErrLimit, "%s has more than %d features", t.file.Name(), limits.Features)
	}
	if at.end-at.start > limits.ShapeBytes {
		return fault.New(fault.ErrLimit, "%s: the shape of feature %d is over %d bytes", t.file.Name(), len(t.shapes)+1, limits.ShapeBytes)
	}
	t.shapes = append(t.shapes, at)
	return nil
}

func (t *table) part() *part.Part {
	// The shapes are named first, so that it is a property of the same name that gives way.
	columns := append([]part.Column{{Name: Column, Type: types.Of(types.Geometry)}}, t.properties...)
	part.NameColumns(columns)
	p := &part.Part{Name: t.file.Name(), Columns: append(columns[1:], columns[0])}
	var firsts []int
	for row, first := 0, 0; row < len(t.shapes); row++ {
		if rows := row - first; row == 0 || rows == blockRows || t.shapes[row].end-t.shapes[first].start+int64(rows)*t.rowBytes > blockBytes {
			first, firsts, p.Rows = row, append(firsts, row), append(p.Rows, 0)
		}
		p.Rows[len(p.Rows)-1]++
	}
	p.Read = func(ctx context.Context, block, column int, dst *vec.Vector, _ *meter.Clock) error {
		dst.Fill(types.NullOf(p.Columns[column].Type), p.Rows[block])
		if column < len(t.properties) {
			return t.fill(ctx, column, firsts[block], dst)
		}
		return t.readShapes(ctx, firsts[block], dst)
	}
	return p
}

func (t *table) readShapes(ctx context.Context, first int, dst *vec.Vector) error {
	shapes := t.shapes[first:][:dst.Len()]
	start := shapes[0].start
	encoded := make([]byte, shapes[len(shapes)-1].end-start)
	if err := t.file.ReadAt(ctx, encoded, start); err != nil {
		return err
	}
	for i, at := range shapes {
		g, err := t.decode(encoded[at.start-start : at.end-start])
		if err = store(dst, i, g, err); err != nil {
			return blame(t.file.Name(), first+i, err)
		}
	}
	return nil
}

// Normalize checks shapes that a file holds as WKB, after some rows, and makes them as the engine writes them.
func Normalize(shapes *vec.Vector, file string, before int) error {
	for i, wkb := range vec.Values[string](shapes) {
		if shapes.IsNull(i) {
			continue
		}
		g, err := geometry.ParseWKB(wkb)
		if err = store(shapes, i, &g, err); err != nil {
			return blame(file, before+i, err)
		}
	}
	return nil
}

var errNotDegrees = errors.New("its coordinates are not a longitude and then a latitude, in degrees")

// store puts a shape in a row, unless it is nil or could not be decoded.
func store(dst *vec.Vector, row int, g *geometry.Geometry, err error) error {
	if err != nil || g == nil {
		return err
	}
	if err = g.Mend(); err == nil && !shape.InDegrees(shape.BoundsOf(g)) {
		err = errNotDegrees
	}
	dst.Set(row, types.Value{Text: g.WKB()})
	return err
}

func blame(file string, row int, err error) error {
	kind := fault.ErrCorrupt
	if errors.Is(err, errNotDegrees) {
		kind = fault.ErrUnsupported
	}
	return fault.New(kind, "%s: feature %d: %w", file, row+1, err)
}

// OtherSystem is the error of a file whose coordinates are not degrees.
func OtherSystem(file, system string) error {
	return fault.New(fault.ErrUnsupported, "%s is in the coordinate system %s, which is not supported; convert it to longitudes and latitudes, as ogr2ogr -t_srs EPSG:4326 does", file, system)
}

// sequence reads a file from its start, and keeps the file's own failure apart from a parser's.
type sequence struct {
	ctx      context.Context
	file     source.File
	at, size int64
	failure  error
}

func newSequence(ctx context.Context, file source.File) (*sequence, *bufio.Reader) {
	s := &sequence{ctx: ctx, file: file}
	s.size, s.failure = file.Size(ctx)
	return s, bufio.NewReaderSize(s, int(min(s.size, 1<<20)))
}

func (s *sequence) Read(p []byte) (int, error) {
	if s.failure == nil {
		s.failure = s.ctx.Err()
	}
	if p = p[:min(int64(len(p)), s.size-s.at)]; s.failure == nil && len(p) == 0 {
		return 0, io.EOF
	}
	if s.failure == nil {
		s.failure = s.file.ReadAt(s.ctx, p, s.at)
	}
	if s.failure != nil {
		return 0, s.failure
	}
	s.at += int64(len(p))
	return len(p), nil
}
