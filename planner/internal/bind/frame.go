package bind

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// defaultFrame runs from the start of the partition to the current row's last peer.
func defaultFrame(order []plan.SortKey) plan.Frame {
	return plan.Frame{Range: true, Start: plan.Bound{Unbounded: true}, End: plan.Bound{Unbounded: len(order) == 0}}
}

func sameFrame(a, b plan.Frame) bool {
	same := func(a, b plan.Bound) bool {
		return a.Unbounded == b.Unbounded && a.Rows == b.Rows && plan.Equal(a.Value, b.Value)
	}
	return a.Range == b.Range && a.Groups == b.Groups && same(a.Start, b.Start) && same(a.End, b.End)
}

// frame binds a frame, which may be nil. It may widen the order's key to the type of a RANGE's bounds.
func (s site) frame(written *ast.Frame, order []plan.SortKey) (frame plan.Frame, err error) {
	if written == nil {
		return defaultFrame(order), nil
	}
	if start, end := written.Start.Kind, written.End.Kind; start > end || start == ast.UnboundedFollowing || end == ast.UnboundedPreceding {
		return frame, fault.New(fault.ErrQuery, "the window's frame starts after it ends")
	}
	if written.Groups && len(order) == 0 {
		return frame, fault.New(fault.ErrQuery, "a GROUPS frame needs an ORDER BY")
	}
	frame.Range, frame.Groups = written.Range || written.Groups, written.Groups
	if frame.Start, err = s.bound(written.Start, written.Range, order); err != nil {
		return frame, err
	}
	if frame.End, err = s.bound(written.End, written.Range, order); err != nil {
		return frame, err
	}
	return frame, alignRange(&frame, order)
}

func (s site) bound(written ast.Bound, isRange bool, order []plan.SortKey) (bound plan.Bound, err error) {
	preceding := written.Kind == ast.Preceding
	switch {
	case !preceding && written.Kind != ast.Following:
		bound.Unbounded = written.Kind != ast.CurrentRow
		return bound, nil
	case isRange && len(order) != 1:
		err = fault.New(fault.ErrQuery, "a RANGE frame with a distance needs exactly one ORDER BY key")
	case isRange:
		bound.Value, err = s.moved(order[0].Expr, written.Distance, preceding != order[0].Desc)
	default:
		if bound.Rows, err = s.rowCount(written.Distance, "a frame's distance", -1); bound.Rows < 0 {
			err = fault.New(fault.ErrQuery, "a frame's distance cannot be NULL")
		}
		if preceding {
			bound.Rows = -bound.Rows
		}
	}
	return bound, fault.At(written.Distance.Offset(), err)
}

// moved returns an order key moved down or up by a distance.
func (s site) moved(key plan.Expr, written ast.Expr, down bool) (plan.Expr, error) {
	distance, err := s.constant(written, "a frame's distance")
	if err != nil {
		return nil, err
	}
	if t := key.ResultType(); !t.IsNumeric() && distance.ResultType().Kind == types.String {
		if distance, err = function.Cast(distance, types.Of(types.Duration), false); err != nil {
			return nil, err
		}
	}
	value, err := eval.Constant(distance)
	if err != nil {
		return nil, err
	}
	if value.Null || value.Int < 0 || value.Float < 0 {
		return nil, fault.New(fault.ErrQuery, "a frame's distance cannot be negative or NULL")
	}
	if key.ResultType().Kind == types.Uint64 && value.Type.IsInteger() { // a frame may reach below 0
		if key, err = function.Cast(key, types.Of(types.Int64), false); err != nil {
			return nil, err
		}
	}
	if down {
		return function.Call("-", key, distance)
	}
	return function.Call("+", key, distance)
}

// alignRange makes a RANGE's key and bounds compare as they are stored, as when
// the key is whole and the distance is 1.5.
func alignRange(frame *plan.Frame, order []plan.SortKey) error {
	var slots []*plan.Expr
	var exprs []plan.Expr
	aligned := true
	for _, slot := range []*plan.Expr{&frame.Start.Value, &frame.End.Value} {
		if *slot != nil {
			key, bound := order[0].Expr.ResultType(), (*slot).ResultType()
			aligned = aligned && key.Layout() == bound.Layout() && (key.Kind == types.Uint64) == (bound.Kind == types.Uint64)
			slots, exprs = append(slots, slot), append(exprs, *slot)
		}
	}
	if aligned {
		return nil
	}
	slots = append(slots, &order[0].Expr)
	unified, err := function.Unify(append(exprs, order[0].Expr)...)
	for i, e := range unified {
		*slots[i] = e
	}
	return err
}
