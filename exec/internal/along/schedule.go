package along

import "github.com/ravelsql/ravel/exec/internal/along/internal/fold"

// The layers that a fold carries: one that changes nothing, the rest of the current frame, and then a ring.
const (
	neutralLayer = iota
	restLayer
	ringLayer
)

var neutral = fold.Carried(neutralLayer)

// schedule turns frames into moves of whole layers. It never subtracts, so a sum does not drift and an
// infinity does not outlast its frame. A frame is split at a pivot: the total from each layer up to
// the pivot is made once, and the rest is added as the frame's end moves on. That is three moves for each
// layer, however long the frames are, and one if they all begin with their partition.
type schedule struct {
	running bool
	ring    int32
	// The frame so far is a suffix that ends at pivot, and then rest, which ends at end.
	first, pivot, end int32
	rest              fold.Layer
}

func newSchedule(l *line, own *callLine, running bool) schedule {
	s := schedule{running: running, ring: 1, first: none, rest: neutral}
	reached := int32(0)
	for rank, lo := range own.lo {
		if running {
			lo = max(lo, reached)
		}
		if s.ring = max(s.ring, l.wait[rank]-lo); own.lo[rank] < own.hi[rank] {
			reached = own.hi[rank]
		}
	}
	return s
}

func (s *schedule) inRing(rank int32) fold.Layer { return fold.Carried(ringLayer + rank%s.ring) }

// raw returns where a layer that no suffix has taken in is.
func (s *schedule) raw(m *move, rank int32) fold.Layer {
	if int(rank) >= m.first {
		return fold.In(m.inRow(rank))
	}
	return s.inRing(rank)
}

// advance appends the moves that compute a tile's results, and that carry on what later ones need.
func (s *schedule) advance(moves []fold.Move, m *move, own *callLine) []fold.Move {
	for rank := m.given; rank < m.done; rank++ {
		lo, hi, out := own.lo[rank], own.hi[rank], fold.Out(m.outRow(int32(rank)))
		switch {
		case lo == hi:
			moves = append(moves, fold.Move{To: out, A: neutral, B: neutral})
		case s.running:
			moves = s.run(moves, m, lo, hi, out)
		default:
			moves = s.slide(moves, m, lo, hi, out)
		}
	}
	if m.done == m.line.n {
		return moves
	}
	if kept := fold.Carried(restLayer); s.rest != neutral && s.rest != kept {
		moves, s.rest = append(moves, fold.Move{To: kept, A: s.rest, B: neutral}), kept
	}
	needed := max(own.lo[m.done], s.pivot)
	if s.running {
		needed = max(own.lo[m.done], s.end)
	}
	for rank := max(needed, int32(m.first)); int(rank) < m.arrived; rank++ {
		moves = append(moves, fold.Move{To: s.inRing(rank), A: s.raw(m, rank), B: neutral})
	}
	return moves
}

// run adds up in the results themselves.
func (s *schedule) run(moves []fold.Move, m *move, lo, hi int32, out fold.Layer) []fold.Move {
	if lo != s.first {
		s.first, s.end, s.rest = lo, lo, neutral
	}
	if s.end == hi {
		return append(moves, fold.Move{To: out, A: s.rest, B: neutral})
	}
	for ; s.end < hi; s.end++ {
		moves, s.rest = append(moves, fold.Move{To: out, A: s.rest, B: s.raw(m, s.end)}), out
	}
	return moves
}

func (s *schedule) slide(moves []fold.Move, m *move, lo, hi int32, out fold.Layer) []fold.Move {
	if lo >= s.pivot {
		s.pivot, s.end, s.rest = hi, hi, neutral
		for rank, later := hi-1, neutral; rank >= lo; rank, later = rank-1, s.inRing(rank) {
			moves = append(moves, fold.Move{To: s.inRing(rank), A: s.raw(m, rank), B: later})
		}
	}
	for kept := fold.Carried(restLayer); s.end < hi; s.end++ {
		moves, s.rest = append(moves, fold.Move{To: kept, A: s.rest, B: s.raw(m, s.end)}), kept
	}
	return append(moves, fold.Move{To: out, A: s.inRing(lo), B: s.rest})
}
