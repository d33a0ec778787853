package eval

import (
	"fmt"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

// node is a compiled expression, with the buffers for its result.
type node interface {
	eval(f *frame) (*vec.Vector, error)
	resultType() types.Type
}

// frame is the batch being evaluated. Its turn tells a shared node that it has already run.
type frame struct {
	*vec.Batch
	turn uint64
	// wary is set below a node that has failed. If each level tried the fast way first, the work would double with each.
	wary bool
}

func (f *frame) enter(b *vec.Batch) {
	f.Batch = b
	f.turn++
}

type typed struct{ typ types.Type }

func (t typed) resultType() types.Type { return t.typ }

type columnNode struct {
	typed
	index int
}

func (n *columnNode) eval(f *frame) (*vec.Vector, error) { return f.Cols[n.index], nil }

type constNode struct {
	typed
	value *vec.Vector
}

func (n *constNode) eval(*frame) (*vec.Vector, error) { return n.value, nil }

type compiler struct {
	input    []*plan.Column
	compiled map[plan.Expr]node
	consts   map[constKey]node
	calls    map[callKey][]*callNode
}

type constKey struct {
	value    types.Value
	negative bool // -0 equals 0
}

type callKey struct {
	name        string
	typ         types.Type
	first, last node
}

func newCompiler(input []*plan.Column) *compiler {
	c := &compiler{input, map[plan.Expr]node{}, map[constKey]node{}, map[callKey][]*callNode{}}
	for i, column := range input {
		c.compiled[column] = &columnNode{typed{column.Type}, i}
	}
	return c
}

func (c *compiler) compileAll(exprs []plan.Expr) []node {
	nodes := make([]node, len(exprs))
	for i, e := range exprs {
		if c.compiled[e] == nil {
			c.compiled[e] = c.compile(e)
		}
		nodes[i] = c.compiled[e]
	}
	return nodes
}

func (c *compiler) compile(e plan.Expr) node {
	switch e := e.(type) {
	case *plan.Const:
		key := constKey{e.Value, math.Signbit(e.Value.Float)}
		if c.consts[key] == nil {
			c.consts[key] = &constNode{typed{e.Value.Type}, vec.Constant(e.Value)}
		}
		return c.consts[key]
	case *plan.Call:
		return c.compileCall(e)
	case *plan.Logic:
		return &logicNode{or: e.Or, operands: c.operands(e, e.Args), careful: careful{expr: e, input: c.input}}
	case *plan.Case:
		return &caseNode{operands: c.operands(e, plan.Operands(e)), careful: careful{expr: e, input: c.input}}
	default:
		panic(fmt.Sprintf("column %s is not in the operator's input", e.(*plan.Column).Name))
	}
}

func (c *compiler) compileCall(e *plan.Call) node {
	if e.Inputs > 0 {
		return &callNode{call: e, operands: c.operands(e, e.Args[:e.Inputs])}
	}
	n := &callNode{call: e, operands: c.operands(e, e.Args)}
	if e.Volatile || len(n.nodes) == 0 {
		return n
	}
	key := callKey{e.Name, e.Type, n.nodes[0], n.nodes[len(n.nodes)-1]}
	for _, other := range c.calls[key] {
		if slices.Equal(other.nodes, n.nodes) {
			return other
		}
	}
	c.calls[key] = append(c.calls[key], n)
	return n
}

func (c *compiler) operands(e plan.Expr, args []plan.Expr) operands {
	return operands{
		typed:  typed{e.ResultType()},
		nodes:  c.compileAll(args),
		values: make([]*vec.Vector, len(args)),
		stamps: make([]vec.Stamp, len(args)),
	}
}
