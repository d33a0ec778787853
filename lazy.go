package ravel

import (
	"context"

	"github.com/ravelsql/ravel/internal/data/grid"
)

// Box is a block of a variable's cells: along each dimension d, Shape[d] positions from Start[d].
type Box struct{ Start, Shape []int }

// Lazy is the Values of a [Variable] whose cells come from a function. T is any type that a slice of Values may hold.
//
// Registering reads nothing. A statement asks for the chunks that survive pruning, ahead of need and up to
// 64 at a time, and keeps none when it ends: so the cells may change from one statement to the next.
type Lazy[T any] struct {
	// Chunks has the lengths of the chunks along each dimension, of which the last repeats:
	// {{24}, {721}, {1440}}, or {{31, 28, 31}, {100}}. By default they are runs of up to 4 MB.
	Chunks [][]int
	// Quick says that Read does little but copy memory. Few chunks are then read ahead, so that they stay in the processor's cache.
	Quick bool
	// Read returns the cells of one chunk, in C order. It is called from several goroutines, and should return
	// once ctx is done, since the statement waits for it. Its error, or its panic, is the statement's error.
	Read func(ctx context.Context, box Box) ([]T, error)
	// Release, if it is set, is given each slice from Read once the engine has done with it. It must not panic.
	Release func(cells []T)
}

func (l Lazy[T]) supply() grid.Supply {
	s := grid.Supply{Like: []T(nil), Chunks: l.Chunks, Quick: l.Quick, Release: func(cells any) {
		if l.Release != nil {
			l.Release(cells.([]T))
		}
	}}
	if l.Read != nil {
		s.Read = func(ctx context.Context, start, shape []int) (any, error) { return l.Read(ctx, Box{start, shape}) }
	}
	return s
}
