package group

import (
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	// minRun is the length below which a run is not worth a call to a kernel.
	minRun = 8
	// minRepeats is the like for a run that also saves working out the group of each cell.
	minRepeats = 4
)

// term is numbers that run over some dimensions of a tile, none of extent one.
type term struct {
	values []int32
	dims   vec.Dims
}

// runs is the groups of a tile's cells, as in aggregate.Rows.
type runs struct {
	groups      []int32
	length      int
	consecutive bool
}

// placement says which group each cell of a tile is in: the sum of its terms there.
type placement struct {
	shape vec.Shape
	terms []term
	dims  vec.Dims // of all terms

	// What over last returned, which most calls share.
	last     runs
	lastDims vec.Dims

	parts               []term
	coarse              vec.Shape
	starts, total, wide []int32
}

func (p *placement) reset(shape vec.Shape) {
	p.shape, p.terms, p.dims, p.last = shape, p.terms[:0], 0, runs{}
}

func (p *placement) add(t term) {
	p.terms, p.dims = append(p.terms, t), p.dims|t.dims
}

// over returns the groups of the cells along dims, which include p's own, in runs as long as it can.
func (p *placement) over(dims vec.Dims) runs {
	if p.last.length > 0 && p.lastDims == dims {
		return p.last
	}
	p.lastDims = dims
	inner := trailing(dims, p.dims)
	if run := p.shape.Cells(inner); run >= minRun {
		p.last = runs{groups: p.sum(p.terms, dims&^inner), length: run}
	} else if d := bits.Len32(uint32(dims)) - 1; inner == 0 && d >= 0 && p.countsAlong(d) {
		p.last = runs{groups: p.sum(p.parts, dims&^vec.Dim(d)), length: p.shape[d], consecutive: true}
		p.join()
	} else if run := p.repeatsAlong(d); inner == 0 && run >= minRepeats {
		shape := p.shape
		p.coarse = append(p.coarse[:0], shape...)
		p.shape, p.coarse[d] = p.coarse, shape[d]/run
		p.last, p.shape = runs{groups: p.sum(p.parts, dims), length: run}, shape
	} else {
		p.last = runs{groups: p.sum(p.terms, dims), length: 1}
	}
	return p.last
}

// each returns the group of every cell along dims, which include p's own.
func (p *placement) each(dims vec.Dims) []int32 {
	p.last = runs{} // it shares the memory
	return p.sum(p.terms, dims)
}

// countsAlong reports whether the groups go up by one along the terms' last
// dimension. If so, it leaves in parts the terms at the start of it.
func (p *placement) countsAlong(d int) bool {
	run, found := p.shape[d], false
	p.parts, p.starts = p.parts[:0], p.starts[:0]
	for _, t := range p.terms {
		if t.dims.Has(d) {
			if found || run < minRun {
				return false
			}
			for rest := t.values; len(rest) > 0; rest = rest[run:] {
				if !countsUp(rest[:run]) {
					return false
				}
				p.starts = append(p.starts, rest[0])
			}
			t, found = term{p.starts, t.dims &^ vec.Dim(d)}, true
		}
		p.parts = append(p.parts, t)
	}
	return found
}

// repeatsAlong returns the length of the equal runs that the groups form along the terms' last dimension, as
// they do when a grid is made coarser. It leaves in parts the terms with one value for each run.
func (p *placement) repeatsAlong(d int) int {
	along := slices.IndexFunc(p.terms, func(t term) bool { return d >= 0 && t.dims.Has(d) })
	if along < 0 || p.terms[along].dims != vec.Dim(d) || slices.ContainsFunc(p.terms[along+1:], func(t term) bool { return t.dims.Has(d) }) {
		return 1
	}
	values := p.terms[along].values
	run := len(values)
	for i := 1; i < len(values) && run >= minRepeats; i++ {
		if values[i] != values[i-1] {
			run = gcd(run, i)
		}
	}
	p.parts, p.starts = append(p.parts[:0], p.terms...), p.starts[:0]
	for i := 0; i < len(values) && run >= minRepeats; i += run {
		p.starts = append(p.starts, values[i])
	}
	p.parts[along].values = p.starts
	return run
}

// join makes longer runs of the last consecutive ones, as far as each starts where the one before ends: a whole map, as a rule.
func (p *placement) join() {
	starts, length := p.last.groups, p.last.length
	joined := len(starts)
	for i := 1; i < len(starts) && joined > 1; i++ {
		if int(starts[i]) != int(starts[i-1])+length {
			joined = gcd(joined, i)
		}
	}
	for i := range len(starts) / joined {
		starts[i] = starts[i*joined]
	}
	p.last.groups, p.last.length = starts[:len(starts)/joined], length*joined
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func countsUp(values []int32) bool {
	for i, value := range values {
		if value != values[0]+int32(i) {
			return false
		}
	}
	return true
}

// sum adds up terms over dims.
func (p *placement) sum(terms []term, dims vec.Dims) []int32 {
	if len(terms) == 1 && terms[0].dims == dims {
		return terms[0].values
	}
	p.total = vec.Resize(p.total, p.shape.Cells(dims))
	vec.Broadcast(p.total, terms[0].values, p.shape, terms[0].dims, dims)
	for _, t := range terms[1:] {
		p.wide = vec.Resize(p.wide, len(p.total))
		vec.Broadcast(p.wide, t.values, p.shape, t.dims, dims)
		simd.AddIndexes(p.total, p.wide)
	}
	return p.total
}
