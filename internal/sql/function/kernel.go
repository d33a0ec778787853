package function

import (
	"errors"
	"math"
	"strconv"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// What the function of one row may return.
var (
	errNull     = errors.New("the result is NULL")
	errOverflow = errors.New("overflow")
)

// rowError is a kernel's failure at a row. The call around the kernel adds its name and the row's values.
type rowError struct {
	row   int
	cause error
}

func (e *rowError) Error() string { return e.cause.Error() }

// lenient returns a call whose result need not be NULL where an argument is.
func lenient(name string, t types.Type, kernel plan.Kernel, args ...plan.Expr) *plan.Call {
	return &plan.Call{Name: name, Type: t, Args: args, Kernel: func(out *vec.Vector, args []*vec.Vector) error {
		if err := kernel(out, args); err != nil {
			return explain(name, out.Type, args, err)
		}
		return nil
	}}
}

func strict(name string, t types.Type, kernel plan.Kernel, args ...plan.Expr) *plan.Call {
	call := lenient(name, t, kernel, args...)
	call.Strict = true
	return call
}

func withScalars(call *plan.Call) *plan.Call {
	call.Scalars = true
	return call
}

func neverFailing(call *plan.Call) *plan.Call {
	call.Total = true
	return call
}

func explain(name string, result types.Type, args []*vec.Vector, err error) error {
	var failure *rowError
	if !errors.As(err, &failure) {
		return err
	}
	values := make([]string, len(args))
	for i, arg := range args {
		values[i] = quote(arg.Value(min(failure.row, arg.Len()-1)))
	}
	if name == castName {
		return fault.New(fault.ErrValue, "cannot convert %s to %s: %w", values[0], result, failure.cause)
	}
	kind := fault.ErrValue
	if errors.Is(failure.cause, errTooLong) {
		kind = fault.ErrLimit
	}
	return fault.New(kind, "cannot compute %s: %w", spell(name, values), failure.cause)
}

// quote writes a value for a message.
func quote(v types.Value) string {
	const longest = 100
	text := v.String()
	switch {
	case v.Null || v.Type.IsNumeric() || v.Type.Kind == boolean:
		return text
	case len(text) > longest:
		return "a text of " + strconv.Itoa(len(text)) + " bytes"
	default:
		return "'" + text + "'"
	}
}

// markNulls marks in out.Nulls each row at which an argument is NULL. sealNulls must follow.
func markNulls(out *vec.Vector, args []*vec.Vector) {
	for _, arg := range args {
		switch {
		case arg.Type.Kind == float:
			markNaNs(out, vec.Values[float32](arg))
		case arg.Type.Kind == double:
			markNaNs(out, vec.Values[float64](arg))
		case arg.Nulls != nil:
			nulls := out.MakeNulls()
			vec.Or(nulls, nulls, arg.Nulls)
		}
	}
}

func markNaNs[T simd.Float](out *vec.Vector, values []T) {
	if out.Nulls == nil {
		if !simd.Compare(simd.Unordered, out.MakeNulls(), values, values) {
			out.Nulls = nil
		}
		return
	}
	for i, x := range values {
		out.Nulls[i] |= simd.Flag(math.IsNaN(float64(x)))
	}
}

// sealNulls gives the marked rows the value that a NULL of out's type has.
func sealNulls(out *vec.Vector) {
	switch {
	case out.Nulls == nil:
	case out.Type.Kind == boolean:
		vec.AndNot(out.Bytes(), out.Bytes(), out.Nulls)
	case out.Type.Kind == float:
		nullsToNaNs[float32](out)
	case out.Type.Kind == double:
		nullsToNaNs[float64](out)
	}
}

func nullsToNaNs[T simd.Float](out *vec.Vector) {
	values, nan := vec.Values[T](out), T(math.NaN())
	for i, flag := range out.Nulls {
		if flag != 0 {
			values[i] = nan
		}
	}
	out.Nulls = nil
}

// inheritNulls makes out NULL wherever an argument is.
func inheritNulls(out *vec.Vector, args []*vec.Vector) {
	markNulls(out, args)
	sealNulls(out)
}

// eachRow calls row for the rows at which no argument is NULL, and makes the others NULL.
func eachRow(out *vec.Vector, args []*vec.Vector, row func(i int) error) error {
	markNulls(out, args)
	for i := range out.Len() {
		if out.Nulls != nil && out.Nulls[i] != 0 {
			continue
		}
		switch err := row(i); {
		case err == nil:
		case errors.Is(err, errNull):
			out.MakeNulls()[i] = 1
		default:
			return &rowError{i, err}
		}
	}
	sealNulls(out)
	return nil
}

func lift1[A, R vec.Element](f func(A) (R, error)) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		r, a := vec.Values[R](out), vec.Values[A](args[0])
		return eachRow(out, args, func(i int) (err error) {
			r[i], err = f(a[i])
			return err
		})
	}
}

// lift2 takes either argument as a single value too.
func lift2[A, B, R vec.Element](f func(A, B) (R, error)) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		r, a, b := vec.Values[R](out), vec.Values[A](args[0]), vec.Values[B](args[1])
		return eachRow(out, args, func(i int) (err error) {
			r[i], err = f(a[min(i, len(a)-1)], b[min(i, len(b)-1)])
			return err
		})
	}
}

func lift3[A, B, C, R vec.Element](f func(A, B, C) (R, error)) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		r, a, b, c := vec.Values[R](out), vec.Values[A](args[0]), vec.Values[B](args[1]), vec.Values[C](args[2])
		return eachRow(out, args, func(i int) (err error) {
			r[i], err = f(a[i], b[i], c[i])
			return err
		})
	}
}

// total1 lifts a function that cannot fail, and so may see what lies under a NULL.
func total1[A, R vec.Element](f func(A) R) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		r := vec.Values[R](out)
		for i, a := range vec.Values[A](args[0]) {
			r[i] = f(a)
		}
		inheritNulls(out, args)
		return nil
	}
}

// total2 is total1 for two arguments.
func total2[A, B, R vec.Element](f func(A, B) R) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		r, b := vec.Values[R](out), vec.Values[B](args[1])
		for i, a := range vec.Values[A](args[0]) {
			r[i] = f(a, b[i])
		}
		inheritNulls(out, args)
		return nil
	}
}

// hopefully runs a tight loop over every row, NULL or not. If that meets
// anything doubtful, the exact kernel decides row by row.
func hopefully(loop func(out *vec.Vector, args []*vec.Vector) (ok bool), exact plan.Kernel) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		if !loop(out, args) {
			return exact(out, args)
		}
		inheritNulls(out, args)
		return nil
	}
}

// orOverflow turns the result of a checked operation into that of a row's function.
func orOverflow[T any](result T, ok bool) (T, error) {
	if !ok {
		return result, errOverflow
	}
	return result, nil
}
