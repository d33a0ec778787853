//go:build amd64 && !noasm && !ravel_portable

package fold

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ravelsql/ravel/internal/data/simd"
)

// The functions here do the whole vectors of some lanes, and return the lane that they stopped at.

type kernel func(places *[9]*float64, moves *uint32, count, stride, width int)

// sparePlaces saves an allocation in each call, since what a function value is given cannot stay on the stack.
var sparePlaces = sync.Pool{New: func() any { return new([9]*float64) }}

func runFast(op Op, layers *Layers, moves []Move, lanes, first, end int) int {
	wide := [...]kernel{addWide, leastWide, greatestWide, earlierWide, laterWide}[op]
	narrow := [...]kernel{addAVX2, leastAVX2, greatestAVX2, earlierAVX2, laterAVX2}[op]
	return apply(wide, narrow, []Layers{*layers}, moves, lanes, first, end)
}

func momentsFast(planes *[3]Layers, moves []Move, lanes, first, end int) int {
	return apply(momentsWide, momentsAVX2, planes[:], moves, lanes, first, end)
}

func apply(wide, narrow kernel, planes []Layers, moves []Move, lanes, first, end int) int {
	run := func(k kernel, vector int) {
		width := (end - first) &^ (vector - 1)
		if width == 0 {
			return
		}
		places := sparePlaces.Get().(*[9]*float64)
		for p, layers := range planes {
			for place, values := range layers {
				if len(values) > 0 {
					places[3*p+place] = &values[first]
				}
			}
		}
		k(places, (*uint32)(unsafe.Pointer(&moves[0])), len(moves), 8*lanes, 8*width)
		clear(places[:])
		sparePlaces.Put(places)
		first += width
	}
	if simd.Wide {
		run(wide, 8)
	}
	if cpu.X86.HasAVX2 {
		run(narrow, 4)
	}
	return first
}

func replaceFast(sorted, leaving, entering []float64) int {
	lanes := len(leaving)
	if lanes < 4 || !cpu.X86.HasAVX2 {
		return 0
	}
	replaceAVX2(&sorted[0], &leaving[0], &entering[:lanes][0], len(sorted)/lanes-1, 8*lanes, lanes/4)
	return lanes &^ 3
}

func exchangeFast(words []uint64, run, distance int) bool {
	if cpu.X86.HasAVX2 {
		exchangeAVX2(&words[0], &words[distance], 8*(len(words)-distance), 8*run)
	}
	return cpu.X86.HasAVX2
}
