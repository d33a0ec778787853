// Package function turns the names of operators and scalar functions into typed
// expressions. It inserts the casts, adapts loose literals and picks the kernels.
package function

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// builder binds a function to its arguments, or returns errMismatch.
type builder func(name string, args []plan.Expr) (plan.Expr, error)

var errMismatch = errors.New("the arguments do not fit")

// descriptor defines a function. What holds for only some of its signatures, such as
// that it cannot fail, its builder notes in the plan.Call: nothing is decided from a name.
type descriptor struct {
	name  string
	build builder
}

type registry map[string]descriptor

// add registers a function. Its aliases bind to the same expression, so GROUP BY sees one.
func (r registry) add(name string, build builder, aliases ...string) {
	r[name] = descriptor{name: name, build: build}
	for _, alias := range aliases {
		r[alias] = r[name]
	}
}

var functions = sync.OnceValue(func() registry {
	r := make(registry, 256)
	r.addArithmetic()
	r.addBitwise()
	r.addComparisons()
	r.addConditionals()
	r.addMath()
	r.addRounding()
	r.addDateParts()
	r.addTimes()
	r.addText()
	r.addPatterns()
	r.addShorthands()
	r.addGeometry()
	r.addLongitudes()
	return r
})

// Exists reports whether a name, in lower case, is an operator or a scalar function.
func Exists(name string) bool {
	_, ok := functions()[name]
	return ok
}

// Names returns the names that Call knows, in order.
func Names() []string { return slices.Sorted(maps.Keys(functions())) }

// Call applies an operator or a function, named in lower case.
func Call(name string, args ...plan.Expr) (plan.Expr, error) {
	f, ok := functions()[name]
	if !ok {
		return nil, fault.New(fault.ErrQuery, "there is no function named %s", name)
	}
	e, err := f.build(f.name, slices.Clone(args))
	if errors.Is(err, errMismatch) {
		return nil, mismatch(name, args)
	}
	if err == nil && slices.ContainsFunc(args, isMixed) {
		err = checkMixed(name, e)
	}
	return e, err
}

// MayFail reports whether e could be an error on some row.
func MayFail(e plan.Expr) bool {
	return plan.Any(e, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && !call.Total
	})
}

func mismatch(name string, args []plan.Expr) error {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.ResultType().String()
	}
	return fault.New(fault.ErrQuery, "%s is not defined; check the arguments, or add a CAST", spell(name, names))
}

// spell writes a call as SQL does.
func spell(name string, args []string) string {
	if len(args) == 2 && (name[0] < 'a' || name[0] > 'z') {
		return args[0] + " " + name + " " + args[1]
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}
