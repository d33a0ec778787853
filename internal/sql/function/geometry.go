package function

import (
	"errors"

	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth/shape"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	geom      = types.Geometry
	pointName = "st_point"
)

var errNoPoint = errors.New("one of the two must be a point; relations between other shapes are not supported")

func (r registry) addGeometry() {
	r.add(pointName, total(def(geom, lift2(func(x, y float64) (string, error) { return encode(geometry.NewPoint(x, y)) }), double, double)), "st_makepoint")
	r.add("st_makeenvelope", total(def(geom, envelopeKernel, double, double, double, double)))
	r.add("st_geomfromtext", def(geom, lift1(parseGeometry), varchar))
	r.add("st_astext", def(varchar, lift1(geometryText), geom))
	r.add("st_x", def(double, coordinateKernel(func(p geometry.XY) float64 { return p.X }), geom))
	r.add("st_y", def(double, coordinateKernel(func(p geometry.XY) float64 { return p.Y }), geom))
	r.add("st_contains", arity(2, relation(shape.Inside)))
	r.add("st_intersects", arity(2, relation(shape.Boundary)))
	r.add("st_within", arity(2, func(_ string, args []plan.Expr) (plan.Expr, error) {
		return relation(shape.Inside)("st_contains", []plan.Expr{args[1], args[0]})
	}))
}

// encode gives NULL for a shape at infinity.
func encode(g geometry.Geometry) (string, error) {
	if g.Mend() != nil {
		return "", errNull
	}
	return g.WKB(), nil
}

func envelopeKernel(out *vec.Vector, args []*vec.Vector) error {
	return eachRow(out, args, func(i int) (err error) {
		at := func(arg int) float64 { return vec.Values[float64](args[arg])[i] }
		vec.Values[string](out)[i], err = encode(geometry.NewBox(at(0), at(1), at(2), at(3)))
		return err
	})
}

func parseGeometry(text string) (string, error) {
	g, err := geometry.ParseWKT(text)
	return g.WKB(), err
}

func geometryText(wkb string) (string, error) {
	g, err := geometry.ParseWKB(wkb)
	if err != nil {
		return "", err
	}
	return g.String(), nil
}

// geometryCast converts to and from text, and returns nil for any other type.
func geometryCast(from, to types.Kind, try bool) plan.Kernel {
	switch {
	case from == varchar:
		return converter(try, parseGeometry)
	case to == varchar:
		return converter(try, geometryText)
	default:
		return nil
	}
}

func coordinateKernel(pick func(geometry.XY) float64) plan.Kernel {
	return lift1(func(wkb string) (float64, error) {
		switch g, err := geometry.ParseWKB(wkb); {
		case err != nil:
			return 0, err
		case g.Kind != geometry.Point:
			return 0, errors.New("it is a " + g.Kind.String() + ", not a point")
		case len(g.Paths) == 0:
			return 0, errNull
		default:
			return pick(g.Paths[0][0]), nil
		}
	})
}

// relation binds a test of whether the second argument is at least so far in the first. With ST_Point
// written out, the call takes its coordinates, so no point is ever encoded, and it has a Raster.
func relation(least shape.Location) builder {
	asPoint := func(e plan.Expr) *plan.Call {
		if call, ok := e.(*plan.Call); ok && call.Name == pointName {
			return call
		}
		return nil
	}
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		args, err := coerceAll(args, []types.Kind{geom, geom})
		if err != nil {
			return nil, err
		}
		if least == shape.Boundary && asPoint(args[0]) != nil {
			args[0], args[1] = args[1], args[0]
		}
		point := asPoint(args[1])
		if point == nil {
			return withScalars(strict(name, types.Of(boolean), relationKernel(least), args...)), nil
		}
		call := withScalars(strict(name, types.Of(boolean), pointKernel(least), args[0], point.Args[0], point.Args[1]))
		call.Raster = func(wkb types.Value) (plan.Region, error) {
			var p prepared
			err := p.take(wkb.Text)
			return region{p.shape(), least}, err
		}
		return call, nil
	}
}

// prepared is the last geometry that a kernel has met. Mostly that is the only one.
type prepared struct {
	geometry.Geometry
	wkb     string
	indexed *shape.Shape
}

func (p *prepared) take(wkb string) (err error) {
	if wkb != p.wkb || wkb == "" {
		p.Geometry, err = geometry.ParseWKB(wkb)
		p.wkb, p.indexed = wkb, nil
	}
	return err
}

func (p *prepared) shape() *shape.Shape {
	if p.indexed == nil {
		p.indexed = shape.Prepare(&p.Geometry)
	}
	return p.indexed
}

// eachTest is eachRow for a test whose arguments may be single values.
func eachTest(out *vec.Vector, args []*vec.Vector, test func(at func(arg int) int) (bool, error)) error {
	row, flags := 0, out.Bytes()
	at := func(arg int) int { return min(row, args[arg].Len()-1) }
rows:
	for row = range flags {
		flags[row] = 0
		for i, arg := range args {
			if arg.IsNull(at(i)) {
				out.MakeNulls()[row] = 1
				continue rows
			}
		}
		if holds, err := test(at); err != nil {
			return &rowError{row, err}
		} else if holds {
			flags[row] = 1
		}
	}
	return nil
}

func pointKernel(least shape.Location) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		shapes, xs, ys := vec.Values[string](args[0]), vec.Values[float64](args[1]), vec.Values[float64](args[2])
		var p prepared
		if len(shapes) > 1 || len(xs) != len(ys) || args[0].IsNull(0) || p.take(shapes[0]) != nil {
			return eachTest(out, args, func(at func(int) int) (bool, error) {
				err := p.take(shapes[at(0)])
				return err == nil && region{p.shape(), least}.Holds(xs[at(1)], ys[at(2)]), err
			})
		}
		bounds, flags := shape.BoundsOf(&p.Geometry), out.Bytes()
		clear(flags)
		for i, y := range ys {
			if y >= bounds.South && y <= bounds.North && p.shape().Locate(xs[i], y) >= least {
				flags[i] = 1
			}
		}
		inheritNulls(out, args[1:])
		return nil
	}
}

func relationKernel(least shape.Location) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		var a, b prepared
		return eachTest(out, args, func(at func(int) int) (bool, error) {
			err := errors.Join(a.take(vec.Values[string](args[0])[at(0)]), b.take(vec.Values[string](args[1])[at(1)]))
			outer, inner := &a, &b
			if b.Kind != geometry.Point {
				outer, inner = &b, &a
			}
			switch {
			case err != nil:
				return false, err
			case inner.Kind != geometry.Point:
				return false, errNoPoint
			case len(inner.Paths) == 0:
				return false, nil
			case inner == &a && least == shape.Inside: // a point contains only itself
				return shape.BoundsOf(&a.Geometry) == shape.BoundsOf(&b.Geometry), nil
			default:
				return region{outer.shape(), least}.Holds(inner.Paths[0][0].X, inner.Paths[0][0].Y), nil
			}
		})
	}
}

// region is the plan.Region of the points that are at least so far in a shape.
type region struct {
	*shape.Shape
	least shape.Location
}

func (r region) Holds(x, y float64) bool { return r.Locate(x, y) >= r.least }

func (r region) Lines(xs []float64) func(float64) grid.Ranges {
	columns := shape.NewColumns(xs)
	return func(y float64) grid.Ranges { return r.Scan(y, columns, r.least) }
}
