package catalog

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// StandIns take the place of parameters that have no value, while a statement is only checked.
// Each is NULL until a use has shown its type, and then a sample of that type. Uses, Learn and Judge take a nil receiver.
type StandIns struct {
	// Types are those learnt so far, by the parameter's name or number.
	Types map[string]types.Type
	uses  int
	// untyped holds those that have stood as NULL.
	untyped []string
}

func keyOf(p *ast.Param) string {
	if p.Name != "" {
		return p.Name
	}
	return strconv.Itoa(p.Number)
}

// For returns the stand-in of a parameter.
func (s *StandIns) For(p *ast.Param) Constant {
	s.uses++
	if _, typed := s.Types[keyOf(p)]; !typed {
		s.untyped = append(s.untyped, keyOf(p))
	}
	return Constant{Value: Sample(s.Types[keyOf(p)].Kind)}
}

// Sample returns a value that most operations take, of a kind that Learn gives.
func Sample(kind types.Kind) types.Value {
	switch kind {
	case types.Bool:
		return types.BoolValue(true)
	case types.Int64, types.Uint64:
		return types.IntValue(1)
	case types.Float64:
		return types.FloatValue(1)
	case types.String:
		return types.TextValue("a")
	case types.Timestamp, types.Date:
		return types.Value{Type: types.Of(kind)}
	case types.Duration:
		return types.Value{Type: types.Of(kind), Int: time.Hour.Microseconds()}
	default:
		return types.NullOf(types.Of(types.Null))
	}
}

// Uses counts the stand-ins that have been bound.
func (s *StandIns) Uses() int {
	if s == nil {
		return 0
	}
	return s.uses
}

// Learn notes that an expression, if it is a parameter, stands where a type is wanted. Its first such use decides.
func (s *StandIns) Learn(e ast.Expr, wanted types.Type) {
	p, isParam := e.(*ast.Param)
	if s == nil || !isParam || wanted.Kind == types.Null || s.Types[keyOf(p)].Kind != types.Null {
		return
	}
	kind := wanted.Kind
	switch {
	case wanted.IsInteger() && kind != types.Uint64:
		kind = types.Int64
	case wanted.IsFloat():
		kind = types.Float64
	case Sample(kind).Null: // it can be given only as text
		kind = types.String
	}
	s.Types[keyOf(p)] = types.Of(kind)
}

// ErrNeedsValue is for a plan whose columns may follow from the value of a parameter that has none.
var ErrNeedsValue error = &verdict{fault.New(fault.ErrQuery, "the plan needs the values of the parameters"), true}

// verdict is an error, and whether a stand-in may have caused it.
type verdict struct {
	error
	doubtful bool
}

func (v *verdict) Unwrap() error { return v.error }

// Judge is given the error of a part of the statement, and Uses from before that part.
// The error is doubtful if the innermost part that failed has a stand-in.
func (s *StandIns) Judge(err error, usesBefore int) error {
	if s == nil || err == nil || errors.As(err, new(*verdict)) {
		return err
	}
	return &verdict{err, s.uses > usesBefore}
}

// MayCause reports whether a statement that failed with stand-ins could succeed with other values.
func (s *StandIns) MayCause(err error) bool {
	var v *verdict
	switch judged := errors.As(err, &v); {
	case s.uses == 0 || errors.Is(err, fault.ErrUnknownTable) || errors.Is(err, fault.ErrPermission):
		return false
	case judged && v.doubtful:
		return true
	case !judged && slices.ContainsFunc(s.untyped, func(key string) bool { return s.Types[key].Kind == types.Null }):
		return true // a column of NULL may not suit the query around it
	default: // constants are folded, and files are picked, after the expressions have been bound
		return errors.Is(err, fault.ErrValue) || errors.Is(err, fault.ErrNotFound)
	}
}
