package geometry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ravelsql/ravel/internal/base/limits"
)

// String returns g as well-known text.
func (g *Geometry) String() string { return string(g.appendWKT(nil, true)) }

func (g *Geometry) appendWKT(b []byte, named bool) []byte {
	if named {
		b = append(append(b, strings.ToUpper(g.Kind.String())...), ' ')
	}
	switch {
	case len(g.Paths)+len(g.Parts) == 0:
		return append(b, "EMPTY"...)
	case g.Kind == Point && !named:
		return appendXY(b, g.Paths[0][0])
	case g.Kind < Polygon:
		return appendPath(b, g.Paths[0])
	case g.Kind == Polygon:
		return appendList(b, g.Paths, appendPath)
	default:
		return appendList(b, g.Parts, func(b []byte, part Geometry) []byte { return part.appendWKT(b, g.Kind == Collection) })
	}
}

func appendPath(b []byte, path []XY) []byte { return appendList(b, path, appendXY) }

func appendXY(b []byte, p XY) []byte {
	return strconv.AppendFloat(append(strconv.AppendFloat(b, p.X, 'f', -1, 64), ' '), p.Y, 'f', -1, 64)
}

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = append(b, '(')
	for i, item := range items {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = appendItem(b, item)
	}
	return append(b, ')')
}

// ParseWKT reads well-known text, and drops heights and measures.
func ParseWKT(text string) (Geometry, error) {
	r := &wktReader{rest: text}
	g := r.named(0)
	if r.peek() != "" {
		r.fail("the end")
	}
	if r.err != nil {
		return Geometry{}, r.err
	}
	return g, g.Mend()
}

type wktReader struct {
	rest string
	err  error
}

// peek returns the next bracket, comma, word or number.
func (r *wktReader) peek() string {
	r.rest = strings.TrimLeftFunc(r.rest, unicode.IsSpace)
	end := strings.IndexFunc(r.rest, func(c rune) bool { return c == '(' || c == ')' || c == ',' || unicode.IsSpace(c) })
	if end < 0 {
		return r.rest
	}
	return r.rest[:max(end, 1)]
}

func (r *wktReader) accept(token string) bool {
	next := r.peek()
	if !strings.EqualFold(next, token) {
		return false
	}
	r.rest = r.rest[len(next):]
	return true
}

func (r *wktReader) fail(wanted string) {
	if r.err == nil {
		r.err = fmt.Errorf("expected %s, but found %.20s", wanted, cmp.Or(r.peek(), "the end"))
	}
	r.rest = ""
}

// list reads EMPTY, or items in brackets.
func (r *wktReader) list(item func()) {
	if r.accept("EMPTY") {
		return
	}
	if !r.accept("(") {
		r.fail("(")
	}
	for more := r.err == nil; more; more = r.accept(",") {
		item()
	}
	if !r.accept(")") {
		r.fail(")")
	}
}

func (r *wktReader) place() XY {
	var numbers [4]float64
	for i := range numbers {
		token := r.peek()
		number, err := strconv.ParseFloat(token, 64)
		if err != nil {
			if i < 2 {
				r.fail("a number")
			}
			break
		}
		numbers[i], r.rest = number, r.rest[len(token):]
	}
	return XY{numbers[0], numbers[1]}
}

func (r *wktReader) path() (path []XY) {
	r.list(func() { path = append(path, r.place()) })
	return path
}

func (r *wktReader) named(depth int) Geometry {
	if depth > limits.GeometryDepth {
		r.rest, r.err = "", errTooDeep
	}
	kind := Kind(slices.IndexFunc(kindNames[Point:], r.accept) + 1)
	if kind == 0 {
		r.fail("a kind of geometry, such as POLYGON")
		return Geometry{}
	}
	_ = r.accept("Z") || r.accept("M") || r.accept("ZM")
	return r.body(kind, depth)
}

func (r *wktReader) body(kind Kind, depth int) Geometry {
	g := Geometry{Kind: kind}
	if kind < Polygon {
		if path := r.path(); path != nil {
			g.Paths = [][]XY{path}
		}
		return g
	}
	r.list(func() {
		switch next := r.peek(); {
		case kind == Polygon:
			g.Paths = append(g.Paths, r.path())
		case kind == Collection:
			g.Parts = append(g.Parts, r.named(depth+1))
		case kind == MultiPoint && next != "(" && !strings.EqualFold(next, "EMPTY"):
			p := r.place()
			g.Parts = append(g.Parts, NewPoint(p.X, p.Y))
		default:
			g.Parts = append(g.Parts, r.body(kind.Member(), depth))
		}
	})
	return g
}
