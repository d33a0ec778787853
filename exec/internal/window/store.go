package window

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// vectorBytes is what a vector costs beyond its values.
const vectorBytes = 320

// tile is a batch that is kept.
type tile struct {
	vec.Batch
	first uint64 // the place of its first row in the input
	// at holds where each of its rows is among the placed ones.
	at []int32
}

// store holds whole partitions: all of the input, or one piece of it that was spilled.
// The rows of a piece come in any order, and their last column is their place in the input.
type store struct {
	*sink
	isPiece   bool
	cut       spill.Cut // for its own pieces
	divisible bool      // it may have more than one partition
	memory    *budget.Budget

	// keys are the order within a partition, and keyCols where they are stored.
	keys    []plan.SortKey
	keyCols []int
	// placedCols are the stored columns that are placed by partition.
	placedCols []int
	// ascending is set if each partition is known to be in order, without ties.
	ascending bool
	// rowBytes is what a row takes once it is placed and has its results.
	rowBytes int64

	mu     sync.Mutex
	tiles  []*tile
	rows   int
	pieces *spill.Parts // once it has spilled

	distributor distributor
}

func (s *sink) newStore(cut spill.Cut, isPiece, divisible bool) *store {
	t := &store{sink: s, cut: cut, isPiece: isPiece, divisible: divisible, memory: s.env.Memory.Child(), keys: s.node.OrderBy, keyCols: s.orderBy}
	t.rowBytes = 4
	if t.isPiece {
		t.keys, t.keyCols = append(slices.Clip(t.keys), plan.SortKey{}), append(slices.Clip(t.keyCols), len(s.exprs))
	}
	t.placedCols = s.withOperands(t.keyCols)
	for _, c := range t.placedCols {
		t.rowBytes += valueBytes(s.typeOf(c))
	}
	for _, call := range s.node.Calls {
		t.rowBytes += valueBytes(call.Column.Type)
	}
	return t
}

// withOperands returns some stored columns and those that the calls read, each once.
func (s *sink) withOperands(cols []int) []int {
	cols = slices.AppendSeq(slices.Clone(cols), maps.Values(s.operands))
	slices.Sort(cols)
	return slices.Compact(cols)
}

// add keeps a batch's rows, in memory while they fit.
func (s *store) add(ctx context.Context, b *vec.Batch, first uint64) error {
	t, rows := &tile{Batch: *b, first: first}, b.Rows()
	size := int64(rows)*s.rowBytes + vectorBytes
	for _, col := range b.Cols {
		size += col.Footprint() + vectorBytes
	}
	if b.Mask != nil {
		size += b.Mask.Footprint()
	}
	held, err := s.admit(t, rows, size)
	if held || err != nil {
		return err
	}
	return s.spill(ctx, t)
}

// admit keeps a copy of a tile, unless the store must spill.
func (s *store) admit(t *tile, rows int, size int64) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	allowance := s.memory.Share(budget.WindowRows)
	if s.isPiece {
		allowance = s.memory.Share(budget.WindowPiece)
	}
	switch tooMany := rows > math.MaxInt32-1-s.rows; {
	case s.divisible:
		if s.pieces != nil || tooMany || s.memory.Used()+size > allowance || !s.memory.TryReserve(size) {
			return false, nil
		}
	case tooMany:
		return false, fault.New(fault.ErrLimit, "a window's partition has more than %d rows", math.MaxInt32-1)
	default:
		if err := s.memory.Reserve(size, who); err != nil {
			return false, err
		}
	}
	t.Shape, t.Cols = slices.Clone(t.Shape), slices.Clone(t.Cols)
	for c, col := range t.Cols {
		t.Cols[c] = col.Clone()
	}
	if t.Mask != nil {
		t.Mask = t.Mask.Clone()
	}
	s.tiles, s.rows = append(s.tiles, t), s.rows+rows
	return true, nil
}

// finish returns the rows with their results, or nil if they have been spilled.
func (s *store) finish(ctx context.Context) (pipe.Source, error) {
	if s.pieces != nil {
		return nil, nil
	}
	results, err := s.compute(ctx)
	switch {
	case err == nil:
		return s.emit(results), nil
	case s.divisible && errors.Is(err, fault.ErrMemory):
		return nil, s.spill(ctx)
	default:
		return nil, err
	}
}

func (s *store) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pieces.Close()
	s.tiles = nil
	s.memory.ReleaseAll()
}
