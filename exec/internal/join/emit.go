package join

import (
	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// ErrSecondRow is the error of a scalar subquery that has several rows.
var ErrSecondRow = fault.New(fault.ErrValue, "a subquery used as an expression returned more than one row")

// emitter turns matches into the output of each kind of join, for one worker.
type emitter struct {
	kind     plan.JoinKind
	residual *eval.Program // nil if the keys are the whole condition
	nulls    []*vec.Vector // the right side of a row with no match
	earlier  *rounds       // nil if the table is the whole right side

	pair, out             vec.Batch
	candidates, survivors vec.Sieve
	rest                  vec.Sieve
	verdict, mark         vec.Vector
}

func (o *Operator) newEmitter() *emitter {
	e := &emitter{kind: o.Node.Kind, nulls: o.newRow(), earlier: o.rounds}
	if o.Node.Cond != nil {
		e.residual = eval.NewCondition(o.Node.Cond, o.pairColumns()).Without(o.Env.Off)
	}
	return e
}

// test puts right's columns beside left's, and returns the pairs that are among
// the candidates (nil for all) and meet the rest of the condition, or nil if none do.
func (e *emitter) test(left *vec.Batch, right []*vec.Vector, candidates *vec.Vector) (*vec.Batch, error) {
	pairs := beside(&e.pair, left, right...)
	if candidates != nil {
		pairs = e.candidates.Mask(pairs, candidates)
	}
	if pairs == nil || e.residual == nil {
		return pairs, nil
	}
	holds, err := e.residual.Run(pairs)
	if err != nil {
		return nil, err
	}
	return e.survivors.Mask(pairs, holds.Cols[0]), nil
}

// emit produces the output for a tile in which each cell has at most one candidate.
func (e *emitter) emit(left *vec.Batch, right []*vec.Vector, candidates *vec.Vector, push pipe.Push) error {
	pairs, err := e.test(left, right, candidates)
	if err == nil {
		err = e.pushPairs(pairs, push)
	}
	if err != nil {
		return err
	}
	return e.conclude(left, e.matchedIn(pairs), push)
}

// matchedIn returns the cells that test kept, as a Bool vector.
func (e *emitter) matchedIn(pairs *vec.Batch) *vec.Vector {
	if pairs != nil && pairs.Mask != nil {
		return pairs.Mask
	}
	e.verdict.Reset(types.Of(types.Bool), 1)
	e.verdict.Set(0, types.BoolValue(pairs != nil))
	e.verdict.Dims = 0
	return &e.verdict
}

// pushPairs passes on what test returned, if the join's output has pairs.
func (e *emitter) pushPairs(pairs *vec.Batch, push pipe.Push) error {
	if pairs == nil || !e.kind.Pairs() {
		return nil
	}
	return push(pairs)
}

// conclude produces what follows from knowing which of left's rows had a match.
func (e *emitter) conclude(left *vec.Batch, matched *vec.Vector, push pipe.Push) error {
	if e.kind == plan.Inner || e.kind == plan.Right {
		return nil
	}
	if e.earlier != nil {
		var err error
		if matched, err = e.earlier.add(e.kind, left, matched); err != nil || !e.earlier.last {
			return err
		}
	}
	switch e.kind {
	case plan.Mark:
		e.mark.View(matched, 0, matched.Len())
		e.mark.Dims, e.mark.Nulls = matched.Dims, nil // a mask may still have its condition's NULLs
		return push(beside(&e.out, left, &e.mark))
	case plan.Semi:
		left = e.rest.Keep(left, matched)
	case plan.Anti:
		left = e.rest.KeepOthers(left, matched)
	default:
		left = e.rest.KeepOthers(beside(&e.out, left, e.nulls...), matched)
	}
	if left == nil {
		return nil
	}
	return push(left)
}

func beside(dst, left *vec.Batch, right ...*vec.Vector) *vec.Batch {
	dst.Shape, dst.Mask = left.Shape, left.Mask
	dst.Cols = append(append(dst.Cols[:0], left.Cols...), right...)
	return dst
}

// flagMatches sets flags to whether each number is a match, over dims. It returns nil if all are.
func flagMatches(flags *vec.Vector, numbers []int32, dims vec.Dims) *vec.Vector {
	var signs int32
	for _, number := range numbers {
		signs |= number
	}
	if signs >= 0 {
		return nil
	}
	flags.Reset(types.Of(types.Bool), len(numbers))
	flags.Dims = dims
	for i, number := range numbers {
		flags.Bytes()[i] = uint8(^uint32(number) >> 31)
	}
	return flags
}
