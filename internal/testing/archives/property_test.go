package archives

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// span is some positions of a dimension.
type span struct {
	dim    string
	lo, hi int
}

// place is a position along each dimension.
type place map[string]int

// places returns those in spans, in C order.
func places(spans []span) []place {
	all := []place{{}}
	for _, s := range spans {
		var longer []place
		for _, p := range all {
			for i := s.lo; i < s.hi; i++ {
				longer = append(longer, place{"member": p["member"], "time": p["time"], "lat": p["lat"], "lon": p["lon"]})
				longer[len(longer)-1][s.dim] = i
			}
		}
		all = longer
	}
	return all
}

// cellOf is the value of a variable at a place, which no other has.
func cellOf(variable int, p place) int {
	return (((variable*10+p["member"])*10+p["time"])*10+p["lat"])*10 + p["lon"]
}

// coordinateOf makes latitudes descend.
func coordinateOf(dim string, position int) int {
	if dim == "lat" {
		return 40 - position
	}
	return position
}

// addPiece writes some variables over spans, with an order of dimensions, a packing and an origin of time of its own.
func (f folder) addPiece(r *rand.Rand, name string, variables []int, spans []span, shift int) {
	spans = slices.Clone(spans)
	r.Shuffle(len(spans), func(i, j int) { spans[i], spans[j] = spans[j], spans[i] })
	var arrays []array
	var dims []string
	var shape []int
	for _, s := range spans {
		var values []float64
		origin := 0
		if s.dim == "time" {
			origin = r.IntN(3)
		}
		for i := s.lo; i < s.hi; i++ {
			values = append(values, float64(coordinateOf(s.dim, i)-origin))
		}
		coordinate := axis(s.dim, values...)
		if s.dim == "time" {
			coordinate = coordinate.with("units", fmt.Sprint("days since 2000-01-0", 1+origin))
		}
		arrays, dims, shape = append(arrays, coordinate), append(dims, s.dim), append(shape, s.hi-s.lo)
	}
	for _, variable := range variables {
		var cells []int64
		offset := r.IntN(2) * r.IntN(100)
		for _, p := range places(spans) {
			cells = append(cells, int64(cellOf(variable, p)+shift-offset))
		}
		v := ints(fmt.Sprint("v", variable), strings.Join(dims, " "), cells...).shaped(shape...).with("units", []string{"K", "kelvin"}[r.IntN(2)])
		if offset != 0 {
			v = v.with("add_offset", offset)
		}
		arrays = append(arrays, v)
	}
	f.add(name, arrays...)
}

// cut cuts spans unevenly along one dimension after another, and the outermost cut's parts each in their own way.
func cut(r *rand.Rand, whole []span) (pieces [][]span) {
	split := func(s span) (parts []span) {
		for lo := s.lo; lo < s.hi; lo = parts[len(parts)-1].hi {
			parts = append(parts, span{s.dim, lo, min(s.hi, lo+1+r.IntN(s.hi-s.lo+1))})
		}
		return parts
	}
	for _, outer := range split(whole[0]) {
		slab := [][]span{{outer}}
		for _, s := range whole[1:] {
			var finer [][]span
			for _, part := range split(s) {
				for _, piece := range slab {
					finer = append(finer, append(slices.Clone(piece), part))
				}
			}
			slab = finer
		}
		pieces = append(pieces, slab...)
	}
	return pieces
}

func rowAt(p place, cells ...string) string {
	return fmt.Sprintf("%d | %d | %d | %d | %s", p["member"], p["time"]+1, coordinateOf("lat", p["lat"]), p["lon"], strings.Join(cells, " | "))
}

func (s source) givesInAnyOrder(sql string, want []string) {
	s.Helper()
	got, _, err := s.run(sql)
	slices.Sort(got)
	slices.Sort(want)
	if err != nil || !slices.Equal(got, want) {
		s.Errorf("%s:\n got %q, %v\nwant %q", sql, got, err, want)
	}
}

func eachSeed(t *testing.T, test func(*testing.T, *rand.Rand)) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 16))) })
	}
}

func TestFilesThatTileGiveTheRowsOfTheWhole(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		whole := []span{{"member", 0, 1 + r.IntN(3)}, {"time", 0, 1 + r.IntN(5)}, {"lat", 0, 1 + r.IntN(4)}, {"lon", 0, 1 + r.IntN(3)}}
		f := folder{}
		for _, variables := range [][][]int{{{1, 2, 3}}, {{1, 2}, {3}}, {{1}, {2}, {3}}}[r.IntN(3)] {
			for _, spans := range cut(r, whole) {
				f.addPiece(r, fmt.Sprintf("%016x", r.Uint64()), variables, spans, 0)
			}
		}
		var all, some []string
		for _, p := range places(whole) {
			all = append(all, rowAt(p, fmt.Sprint(cellOf(1, p)), fmt.Sprint(cellOf(2, p)), fmt.Sprint(cellOf(3, p))))
			if p["time"] != 1 && p["lat"] > 0 {
				some = append(some, rowAt(p, fmt.Sprint(cellOf(3, p))))
			}
		}
		s := f.open(t, "*")
		s.givesInAnyOrder("SELECT member, day(time), lat, lon, v1, v2, v3 FROM s", all)
		s.givesInAnyOrder("SELECT member, day(time), lat, lon, v3 FROM s WHERE day(time) <> 2 AND lat < 40", some)
		s.scans("FROM s", 1)
	})
}

func randomSpans(r *rand.Rand) (spans []span) {
	for _, dim := range []string{"member", "time", "lat", "lon"} {
		lo := r.IntN(2) * r.IntN(3)
		spans = append(spans, span{dim, lo, lo + 1 + r.IntN(2)})
	}
	return spans
}

func TestFilesThatDoNotTileGiveTheirOwnRows(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		f, want := folder{}, []string(nil)
		for file := range 2 + r.IntN(6) {
			spans, shift := randomSpans(r), 100_000*file
			f.addPiece(r, fmt.Sprint(file), []int{1}, spans, shift)
			f.add(fmt.Sprint(file), ints("own", "", int64(file/2)))
			for _, p := range places(spans) {
				want = append(want, rowAt(p, fmt.Sprint(cellOf(1, p)+shift), fmt.Sprint(file/2), fmt.Sprint(file)))
			}
		}
		f.open(t, "*").givesInAnyOrder("SELECT member, day(time), lat, lon, v1, own, filename FROM s", want)
	})
}

func TestVariablesShareTheRowsOfEqualCoordinates(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		f, cells := folder{}, map[string][]string{}
		for variable := range 3 {
			whole := randomSpans(r)
			for i, spans := range cut(r, whole) {
				f.addPiece(r, fmt.Sprint(variable, "_", i), []int{variable}, spans, 0)
			}
			for _, p := range places(whole) {
				if cells[rowAt(p)] == nil {
					cells[rowAt(p)] = []string{"NULL", "NULL", "NULL"}
				}
				cells[rowAt(p)][variable] = fmt.Sprint(cellOf(variable, p))
			}
		}
		var want []string
		for where, values := range cells {
			want = append(want, where+strings.Join(values, " | "))
		}
		f.open(t, "*").givesInAnyOrder("SELECT member, day(time), lat, lon, v0, v1, v2 FROM s", want)
	})
}
