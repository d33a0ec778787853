package plan

import "cmp"

// Recursive gives the rows of Anchor, then those of Step again and again, until there are none.
// Both have Out's types, by position.
type Recursive struct {
	Name         string
	Out          []*Column
	Anchor, Step Node
	// Distinct drops each row that has come before.
	Distinct bool
}

// Columns implements Node.
func (r *Recursive) Columns() []*Column { return r.Out }

// Inputs implements Node.
func (r *Recursive) Inputs() []*Node { return []*Node{&r.Anchor, &r.Step} }

// Expressions implements Node.
func (*Recursive) Expressions() []*Expr { return nil }

func (r *Recursive) check() error {
	return cmp.Or(fill(r.Out, Exprs(r.Anchor.Columns())), fill(r.Out, Exprs(r.Step.Columns())))
}

// Working is, under the Step of a Recursive, the rows that were last added.
type Working struct {
	Of  *Recursive
	Out []*Column
}

// Columns implements Node.
func (w *Working) Columns() []*Column { return w.Out }

// Inputs implements Node.
func (*Working) Inputs() []*Node { return nil }

// Expressions implements Node.
func (*Working) Expressions() []*Expr { return nil }

func (w *Working) check() error { return fill(w.Out, Exprs(w.Of.Out)) }
