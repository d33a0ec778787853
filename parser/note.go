package parser

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// note says what a placeholder stands for. It is the one way in which a node of our tree, with its
// children, passes through TiDB: the placeholder is written as a call, the children as its arguments,
// and the converter hands each argument to the note once TiDB has given it its shape.
//
// A child that belongs in another field is wrapped in a clause, a note without a node:
//
//	sum(x) FILTER (WHERE y)   →   ‹sum›(‹x›, ‹filter›(‹y›))
//
// So a new construct needs a method of the rewriter, and nothing of the converter.
type note struct {
	node ast.Node // complete but for its children
	take receiver // nil if the arguments need no placing, as clauses and queries do not
}

// receiver puts a child in its place.
type receiver func(child ast.Node)

// into receives a child in a field.
func into[T ast.Node](field *T) receiver {
	return func(child ast.Node) { *field = child.(T) }
}

// onto receives children at the end of a list.
func onto[T ast.Node](list *[]T) receiver {
	return func(child ast.Node) { *list = append(*list, child.(T)) }
}

// place writes a placeholder for a note, and then mysql.
func (r *rewriter) place(n note, mysql string) {
	if len(r.notes) == limits.SQLTerms {
		r.fail(fault.At(int(r.peek().Start), fault.New(fault.ErrLimit,
			"the statement has more than %d names, values and operators; put long lists in a table", limits.SQLTerms)))
	}
	r.pieces = append(r.pieces, piece{note: int32(len(r.notes)), token: int32(r.at), mysql: mysql})
	r.notes = append(r.notes, n)
}

// leaf writes ‹node›, for a node without children.
func (r *rewriter) leaf(node ast.Node) { r.place(note{node: node}, "") }

// carry writes ‹node›(children). It may stand for an expression or, after SELECT, for the body of a query.
func (r *rewriter) carry(node ast.Node, take receiver, children func()) {
	r.place(note{node, take}, "(")
	children()
	r.write(")")
}

// carryTable writes (SELECT ‹table›(children)) AS t, which may stand in FROM.
func (r *rewriter) carryTable(table ast.Table, take receiver, children func()) {
	r.write("(SELECT")
	r.carry(table, take, children)
	r.write(") AS t")
}

// clause writes children of the node being carried that have a receiver of their own.
func (r *rewriter) clause(take receiver, children func()) {
	r.comma()
	r.carry(nil, take, children)
}

// child rewrites an expression that belongs in a field of the node being carried.
func (r *rewriter) child(field *ast.Expr) { r.clause(into(field), r.expression) }

// childQuery rewrites a query that belongs to the node being carried. It is complete after conversion.
func (r *rewriter) childQuery(rewrite func() *ast.Query) (query *ast.Query) {
	r.clause(nil, func() {
		r.write("(")
		query = rewrite()
		r.write(")")
	})
	return query
}

// childTable writes a table or a join that belongs in a field of the node being carried.
func (r *rewriter) childTable(field *ast.Table, rewrite func()) {
	r.clause(into(field), func() {
		r.write("(SELECT * FROM")
		rewrite()
		r.write(")")
	})
}

// comma starts an argument of the call being written.
func (r *rewriter) comma() {
	if r.pieces[len(r.pieces)-1].mysql != "(" {
		r.write(",")
	}
}

// argument rewrites an expression for the receiver of the call being written.
func (r *rewriter) argument() {
	r.comma()
	r.expression()
}

// arguments rewrites (a, b, …) without its parentheses.
func (r *rewriter) arguments() {
	r.expect("(")
	r.each(r.argument)
	r.expect(")")
}
