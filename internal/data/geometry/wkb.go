package geometry

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/ravelsql/ravel/internal/base/limits"
)

// WKB returns g in the well-known binary form: little-endian, in two dimensions.
func (g *Geometry) WKB() string { return string(g.appendWKB(nil)) }

func (g *Geometry) appendWKB(b []byte) []byte {
	order := binary.LittleEndian
	b = order.AppendUint32(append(b, 1), uint32(g.Kind))
	paths := g.Paths
	switch {
	case g.Kind >= Polygon || g.Kind == LineString && len(paths) == 0:
		b = order.AppendUint32(b, uint32(len(paths)+len(g.Parts)))
	case len(paths) == 0:
		paths = [][]XY{{{math.NaN(), math.NaN()}}}
	}
	for _, path := range paths {
		if g.Kind != Point {
			b = order.AppendUint32(b, uint32(len(path)))
		}
		for _, p := range path {
			b = order.AppendUint64(order.AppendUint64(b, math.Float64bits(p.X)), math.Float64bits(p.Y))
		}
	}
	for i := range g.Parts {
		b = g.Parts[i].appendWKB(b)
	}
	return b
}

// ParseWKB reads ISO's or PostGIS's well-known binary, and drops heights and measures.
func ParseWKB(wkb string) (Geometry, error) {
	r := &wkbReader{rest: wkb}
	g := r.geometry(0)
	if r.err == nil && r.rest != "" {
		r.err = errors.New("the WKB goes on after its end")
	}
	if r.err != nil {
		return Geometry{}, r.err
	}
	return g, g.Mend()
}

var errTooDeep = fmt.Errorf("collections are nested more than %d deep", limits.GeometryDepth)

type wkbReader struct {
	rest      string
	bigEndian bool
	extra     int // coordinates after x and y
	err       error
}

func (r *wkbReader) fail(err error) {
	if r.rest = ""; r.err == nil {
		r.err = err
	}
}

func (r *wkbReader) number(size int) uint64 {
	if len(r.rest) < size {
		r.fail(errors.New("the WKB is cut short"))
		return 0
	}
	var word [8]byte
	text := r.rest[:size]
	if r.rest = r.rest[size:]; r.bigEndian {
		copy(word[8-size:], text)
		return binary.BigEndian.Uint64(word[:])
	}
	copy(word[:], text)
	return binary.LittleEndian.Uint64(word[:])
}

// count reads how many items follow, each of at least some bytes.
func (r *wkbReader) count(each int) int {
	n := r.number(4)
	if n > uint64(len(r.rest)/each) {
		r.fail(errors.New("the WKB is cut short"))
		return 0
	}
	return int(n)
}

func (r *wkbReader) path(n int) []XY {
	path := make([]XY, n)
	for i := range path {
		path[i] = XY{math.Float64frombits(r.number(8)), math.Float64frombits(r.number(8))}
		for range r.extra {
			r.number(8)
		}
	}
	return path
}

func (r *wkbReader) header() Kind {
	const hasZ, hasM, hasSRID = 1 << 31, 1 << 30, 1 << 29
	r.bigEndian = r.number(1) == 0
	code := r.number(4)
	if code&hasSRID != 0 {
		r.number(4)
	}
	iso := code &^ (hasZ | hasM | hasSRID)
	if kind := Kind(iso % 1000); kind < Point || kind > Collection || iso >= 4000 {
		r.fail(fmt.Errorf("the WKB type %d is not supported", iso))
		return 0
	}
	r.extra = int(code/hasZ + code/hasM&1 + (iso/1000+1)/2)
	return Kind(iso % 1000)
}

func (r *wkbReader) geometry(depth int) (g Geometry) {
	if depth > limits.GeometryDepth {
		r.fail(errTooDeep)
	}
	switch g.Kind = r.header(); g.Kind {
	case 0:
	case Point:
		if place := r.path(1); !math.IsNaN(place[0].X) || !math.IsNaN(place[0].Y) {
			g.Paths = [][]XY{place}
		}
	case LineString:
		if n := r.count(16); n > 0 {
			g.Paths = [][]XY{r.path(n)}
		}
	case Polygon:
		for range r.count(4) {
			g.Paths = append(g.Paths, r.path(r.count(16)))
		}
	default:
		for n := r.count(9); n > 0 && r.err == nil; n-- {
			part := r.geometry(depth + 1)
			if g.Parts = append(g.Parts, part); g.Kind != Collection && part.Kind != g.Kind.Member() && r.err == nil {
				r.fail(fmt.Errorf("a %s holds a %s", g.Kind, part.Kind))
			}
		}
	}
	return g
}
