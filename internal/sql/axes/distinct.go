package axes

import (
	"context"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// mostHashBytes is the room for the hashes of cells. More cells, or less memory, take several passes, with the same answer.
const mostHashBytes = 24 << 20

// TellsApart reports whether it is sure that no two cells of some coordinates' dimensions have the same values in all of them.
func (s *Sweep) TellsApart(ctx context.Context, coordinates []plan.Expr) (bool, error) {
	span, _ := Spanned(s.Scan, coordinates...)
	hull, _ := s.Within.Hull(s.Scan.Bounds())
	cells := int64(1)
	for axis, positions := range hull {
		if span.Has(axis) {
			if cells *= int64(positions[len(positions)-1].Hi - positions[0].Lo); cells > maxProduct {
				return false, nil
			}
		}
	}
	const slotBytes, spareSlots = 8, 64
	passes := 1 + 2*cells*slotBytes/max(1, min(mostHashBytes, s.State.Memory.Share(budget.AxisLists)))
	slots := 2*cells/passes + spareSlots
	if err := s.State.Memory.Reserve(slots*slotBytes, "the coordinates of a grouping"); err != nil {
		return false, err
	}
	defer s.State.Memory.Release(slots * slotBytes)
	seen := &hashSet{slots: make([]uint64, slots), passes: uint64(passes)}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for ; seen.pass < seen.passes; seen.pass++ {
		seen.empty()
		_, err := s.run(ctx, coordinates, 0, func(t tile, _ [][]grid.Range) {
			if !seen.addAll(t.hashes()) {
				stop()
			}
		})
		if seen.repeats {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (t tile) hashes() []uint64 {
	cols := make([]*vec.Vector, len(t.Cols))
	for i, col := range t.Cols {
		cols[i] = new(vec.Expander).Over(col, t.Shape, t.span)
	}
	hashes := make([]uint64, t.Shape.Cells(t.span))
	keys.Hash(cols, len(hashes), hashes)
	return hashes
}

// hashSet holds the share of some hashes that belongs to one pass.
type hashSet struct {
	pass, passes uint64

	mu      sync.Mutex
	slots   []uint64 // open addressing, where 0 is free
	free    int
	repeats bool
}

func (h *hashSet) empty() {
	clear(h.slots)
	h.free = len(h.slots)
}

// addAll reports whether every hash so far has been new.
func (h *hashSet) addAll(hashes []uint64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, hash := range hashes {
		if h.repeats || uint64(uint32(hash))*h.passes>>32 != h.pass {
			continue
		}
		hash, slot := hash|1, hash>>32*uint64(len(h.slots))>>32
		for h.slots[slot] != 0 && h.slots[slot] != hash {
			if slot++; slot == uint64(len(h.slots)) {
				slot = 0
			}
		}
		h.free--
		h.repeats, h.slots[slot] = h.slots[slot] == hash || h.free == 0, hash
	}
	return !h.repeats
}
