package plan

import (
	"iter"

	"github.com/ravelsql/ravel/internal/data/vec"
)

// Receive stands for a part of a split query that other tasks have computed.
type Receive struct {
	Out []*Column
	// Rows yields those tasks' results in order, as flat batches that stay valid. It is set before the plan runs.
	Rows iter.Seq2[*vec.Batch, error]
}

// Columns implements Node.
func (r *Receive) Columns() []*Column { return r.Out }

// Inputs implements Node.
func (*Receive) Inputs() []*Node { return nil }

// Expressions implements Node.
func (*Receive) Expressions() []*Expr { return nil }
