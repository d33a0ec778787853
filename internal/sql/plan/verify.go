package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
)

// checked is a node that has invariants beyond those of all nodes.
type checked interface {
	// check returns the first that does not hold. It can rely on those of its inputs.
	check() error
}

// lazy is a node that keeps expressions which it does not evaluate, and whose columns may have left its input.
type lazy interface{ Evaluated() []*Expr }

// Verify returns the first fault of a plan, which is always a bug of the planner. Each node is in
// one place, each column is made by one node, expressions read only their node's inputs, and types agree.
func Verify(root Node) error {
	var nodes []Node
	for n := range Walk(root) {
		nodes = append(nodes, n)
	}
	v := verifier{placed: map[Node]bool{}, made: map[*Column]bool{}}
	for _, n := range slices.Backward(nodes) {
		if err := v.node(n); err != nil {
			return fmt.Errorf("%T: %w", n, err)
		}
	}
	return nil
}

type verifier struct {
	placed map[Node]bool
	made   map[*Column]bool
}

func (v *verifier) node(n Node) error {
	if v.placed[n] {
		return errors.New("it is in two places")
	}
	v.placed[n] = true
	given := columnsOf(n.Inputs()...)
	for column := range columnsOf(&n) {
		if !given[column] && v.made[column] {
			return fmt.Errorf("another node also makes the column %s", column.Name)
		}
		v.made[column] = true
	}
	places := n.Expressions()
	if n, ok := n.(lazy); ok {
		places = n.Evaluated()
	}
	exprs := exprsAt(places)
	if slices.Contains(exprs, nil) {
		return errors.New("an expression is missing")
	}
	var err error
	all := &Logic{Args: exprs}
	Any(all, func(e Expr) bool {
		if e != all {
			err = checkExpr(e, given)
		}
		return err != nil
	})
	if own, ok := n.(checked); ok && err == nil {
		return own.check()
	}
	return err
}

func columnsOf(nodes ...*Node) map[*Column]bool {
	set := map[*Column]bool{}
	for _, n := range nodes {
		for _, column := range (*n).Columns() {
			set[column] = true
		}
	}
	return set
}

// checkExpr looks at e, but not inside its operands.
func checkExpr(e Expr, given map[*Column]bool) error {
	switch e := e.(type) {
	case *Column:
		return require(given[e], "the column %s is not in its input", e.Name)
	case *Call:
		return require(e.Kernel != nil && e.Inputs <= len(e.Args), "%s has no kernel for its arguments", e.Name)
	case *Logic:
		return haveType(types.Of(types.Bool), e.Args...)
	case *Case:
		if len(e.Conds) != len(e.Results) {
			return fmt.Errorf("a CASE has %d conditions and %d results", len(e.Conds), len(e.Results))
		}
		return cmp.Or(haveType(types.Of(types.Bool), e.Conds...), haveType(e.ResultType(), e.Results...))
	default:
		return nil
	}
}

func require(holds bool, otherwise string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(otherwise, args...)
}

// haveType checks the types of some expressions, of which any may be nil.
func haveType(want types.Type, exprs ...Expr) error {
	for _, e := range exprs {
		if e != nil && e.ResultType() != want {
			return fmt.Errorf("%s is %s, not %s", Text(e), e.ResultType(), want)
		}
	}
	return nil
}

// fill checks values that go to columns by position.
func fill(columns []*Column, values []Expr) error {
	if len(values) != len(columns) {
		return fmt.Errorf("there are %d values for %d columns", len(values), len(columns))
	}
	for i, column := range columns {
		if err := haveType(column.Type, values[i]); err != nil {
			return fmt.Errorf("in the column %s, %w", column.Name, err)
		}
	}
	return nil
}

// readOnly checks that some expressions need no more than one node's columns.
func readOnly(from Node, exprs ...Expr) error {
	given := columnsOf(&from)
	for _, column := range ColumnsOf(exprs...) {
		if !given[column] {
			return fmt.Errorf("the column %s is on the wrong side", column.Name)
		}
	}
	return nil
}

// below checks that a scan, which a node acts on from afar, is still under one of its inputs.
func below(input Node, scan *Scan) error {
	for n := range Walk(input) {
		if n == scan {
			return nil
		}
	}
	return fmt.Errorf("the scan of %s is not below it", scan.Name)
}
