package grid

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var testShape = []int{7, 5, 6}

type cell [3]int

func allCells() (cells []cell) {
	for i := range 7 * 5 * 6 {
		cells = append(cells, cell{i / 30, i / 6 % 5, i % 6})
	}
	return cells
}

// randomSelection returns a selection, and the same set as a plain predicate.
func randomSelection(r *rand.Rand, depth int) (*Selection, func(cell) bool) {
	if depth > 0 {
		a, inA := randomSelection(r, depth-1)
		b, inB := randomSelection(r, r.IntN(depth))
		if r.IntN(2) == 0 {
			return Union(a, b), func(c cell) bool { return inA(c) || inB(c) }
		}
		return Intersect(a, b), func(c cell) bool { return inA(c) && inB(c) }
	}
	dims := [][]int{{0}, {1}, {2}, {0, 2}, {1, 2}}[r.IntN(5)]
	extents, size := []int{}, 1
	for _, d := range dims {
		extents, size = append(extents, testShape[d]), size*testShape[d]
	}
	flags, density := make([]uint8, size), r.Float64()
	for i := range flags {
		if r.Float64() < density {
			flags[i] = 1
		}
	}
	return FromFlags(flags, dims, extents), func(c cell) bool {
		i := 0
		for _, d := range dims {
			i = i*testShape[d] + c[d]
		}
		return flags[i] == 1
	}
}

func cellsOf(box Box) []cell {
	return slices.DeleteFunc(allCells(), func(c cell) bool {
		for d, positions := range box {
			if !slices.ContainsFunc(positions, func(r Range) bool { return r.Lo <= c[d] && c[d] < r.Hi }) {
				return true
			}
		}
		return box == nil
	})
}

func each(s *Selection, block []Range) (cells []cell) {
	for c := range s.Each(block) {
		cells = append(cells, cell(c))
	}
	return cells
}

func sorted(cells []cell) []cell {
	slices.SortFunc(cells, func(a, b cell) int { return slices.Compare(a[:], b[:]) })
	return cells
}

func TestSelectionsAgreeWithPlainSets(t *testing.T) {
	r, whole := rand.New(rand.NewPCG(1, 2)), Whole(testShape)
	edges := []Edges{{Len: 7, Step: 2}, {Len: 5, Starts: []int{0, 1, 4}}, {Len: 6, Step: 1}}
	for trial := range 500 {
		s, in := randomSelection(r, r.IntN(4))
		want := slices.DeleteFunc(allCells(), func(c cell) bool { return !in(c) })
		check := func(what string, got, want []cell) {
			t.Helper()
			if !slices.Equal(got, want) {
				t.Fatalf("trial %d: %s are %v, want %v", trial, what, got, want)
			}
		}
		check("cells", each(s, whole), want)
		if got := s.Count(whole); got != float64(len(want)) {
			t.Fatalf("trial %d: count is %v, want %d", trial, got, len(want))
		}

		var boxed, chunks, flagged []cell
		for box := range s.Boxes(whole) {
			boxed = append(boxed, cellsOf(box)...)
		}
		check("boxes", sorted(boxed), want)

		for _, c := range want {
			chunks = append(chunks, cell{c[0] / 2, (c[1] + 2) / 3, c[2]})
		}
		check("chunks", each(s.Chunks(edges)), slices.Compact(sorted(chunks)))

		hull, filled := s.Hull(whole)
		if flagged = cellsOf(hull); hull != nil && !filled {
			flags := make([]uint8, hull.Cells())
			s.Flags(flags, hull, []int{0, 1, 2})
			flagged = nil
			for i, c := range cellsOf(hull) {
				if flags[i] == 1 {
					flagged = append(flagged, c)
				}
			}
		}
		check("flagged cells of the hull", flagged, want)
	}
}

func TestChunksAreCountedWithoutEnumeration(t *testing.T) {
	const side = 1 << 20
	edges := []Edges{{Len: side, Step: 1}, {Len: side, Step: 1}, {Len: side, Step: 1024}}
	chunks, all := Union(Along(0, Ranges{{5, 6}}), Along(2, Ranges{{0, 1}})).Chunks(edges)
	if got, want := chunks.Count(all), float64(side*1024+(side-1)*side); got != want {
		t.Errorf("got %v chunks, want %v", got, want)
	}
}
