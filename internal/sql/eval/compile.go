package eval

import (
	"fmt"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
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
	off  shortcut.Set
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
	readers  map[node]node // the first of each call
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
	c := &compiler{input, map[plan.Expr]node{}, map[constKey]node{}, map[callKey][]*callNode{}, map[node]node{}}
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
		n := c.compileCall(e)
		c.read(n, n.nodes)
		return n
	case *plan.Logic:
		n := &logicNode{or: e.Or, operands: c.operands(e, e.Args), careful: careful{expr: e, input: c.input}}
		c.read(n, n.nodes)
		return n
	case *plan.Case:
		n := &caseNode{operands: c.operands(e, plan.Operands(e)), careful: careful{expr: e, input: c.input}}
		n.expanders = make([]vec.Expander, len(n.nodes))
		c.read(n, n.nodes)
		return n
	default:
		panic(fmt.Sprintf("column %s is not in the operator's input", e.(*plan.Column).Name))
	}
}

// read notes a reader of some nodes, which is nil for the program. A call on numbers is deferred if only another such call reads it.
func (c *compiler) read(reader node, nodes []node) {
	parent, _ := reader.(*callNode)
	for _, n := range nodes {
		if call, ok := n.(*callNode); ok {
			first, known := c.readers[call]
			if !known {
				c.readers[call], call.deferred = reader, parent != nil && parent.inStrips() && call.inStrips()
			} else if first != reader {
				call.deferred = false
			}
		}
	}
}

func (c *compiler) compileCall(e *plan.Call) *callNode {
	if e.Inputs > 0 {
		return newCallNode(e, c.operands(e, e.Args[:e.Inputs]))
	}
	n := newCallNode(e, c.operands(e, e.Args))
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
