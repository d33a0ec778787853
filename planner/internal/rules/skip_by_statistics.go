package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// skipByStatistics leaves out the chunks of a table whose extents prove that no row passes a filter, which stays.
func skipByStatistics(p *pass, n plan.Node) plan.Node {
	above, ok := n.(*plan.Filter)
	if !ok {
		return n
	}
	scan, ok := above.Input.(*plan.Scan)
	if !ok || len(scan.Dims) != 1 {
		return n
	}
	s := &prover{scan: scan, extents: map[plan.Expr]grid.Extent{}, answers: map[question]bool{}}
	columns := plan.ColumnsOf(above.Cond)
	first := slices.IndexFunc(columns, func(c *plan.Column) bool { return s.described(c) != nil })
	if first < 0 {
		return n
	}
	var kept grid.Ranges
	edges := s.described(columns[first]).Chunks[0] // which a table's columns share
	for s.chunk = range edges.Count() {
		if p.fail(p.ctx.Err()); p.err != nil {
			return n
		}
		clear(s.extents)
		clear(s.answers)
		if s.canBe(above.Cond, true) {
			kept = kept.Add(edges.Chunk(s.chunk))
		}
	}
	if kept.Len() < edges.Len {
		before := scan.Selection.Count(scan.Bounds())
		scan.Selection = grid.Intersect(scan.Selection, grid.Along(0, kept))
		scan.Skipped = int64(before - scan.Selection.Count(scan.Bounds()))
	}
	return n
}

// prover reasons about one chunk at a time. It answers each question once, since conditions may share their parts.
type prover struct {
	scan    *plan.Scan
	chunk   int
	extents map[plan.Expr]grid.Extent
	answers map[question]bool
}

// described returns a column's variable, if that has extents.
func (s *prover) described(column *plan.Column) *grid.Variable {
	if read, ok := s.scan.ReadOf(column); ok && read.Variable != nil && read.Variable.Extent != nil {
		return read.Variable
	}
	return nil
}

// canBe is false only if a condition has the wanted value in no row.
func (s *prover) canBe(cond plan.Expr, wanted bool) bool {
	can, known := s.answers[question{cond, wanted}]
	if !known {
		can = s.solve(cond, wanted)
		s.answers[question{cond, wanted}] = can
	}
	return can
}

func (s *prover) solve(cond plan.Expr, wanted bool) bool {
	switch cond := cond.(type) {
	case *plan.Column:
		return s.compares(cond, relations(wanted, "="), types.BoolValue(true))
	case *plan.Logic:
		if cond.Or == wanted {
			return slices.ContainsFunc(cond.Args, func(arg plan.Expr) bool { return s.canBe(arg, wanted) })
		}
		return !slices.ContainsFunc(cond.Args, func(arg plan.Expr) bool { return !s.canBe(arg, wanted) })
	case *plan.Call:
		return s.solveCall(cond, wanted)
	default:
		return true
	}
}

func (s *prover) solveCall(call *plan.Call, wanted bool) bool {
	switch call.Name {
	case "not":
		return s.canBe(call.Args[0], !wanted)
	case "is null", "is not null":
		extent := s.extent(call.Args[0])
		if wanted == (call.Name == "is null") {
			return !extent.NoNulls
		}
		return !extent.OnlyNulls
	case "in":
		return !wanted || slices.ContainsFunc(call.Args[1:], func(item plan.Expr) bool {
			constant, ok := item.(*plan.Const)
			return !ok || !constant.Value.Null && s.compares(call.Args[0], equal, constant.Value)
		})
	case "=", "<>", "<", "<=", ">", ">=":
		subject, bound, r := call.Args[0], call.Args[1], relations(wanted, call.Name)
		if isConst(subject) {
			subject, bound, r = bound, subject, r.mirrored()
		}
		constant, ok := bound.(*plan.Const)
		return !ok || constant.Value.Null || s.compares(subject, r, constant.Value)
	default:
		return true
	}
}

// relation is a set of the ways in which one value can stand to another.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
)

// relations returns those for which a comparison has the wanted value.
func relations(wanted bool, operator string) (r relation) {
	for _, sign := range operator {
		r |= less << strings.IndexRune("<=>", sign)
	}
	if !wanted {
		r ^= less | equal | greater
	}
	return r
}

func (r relation) mirrored() relation { return r&equal | r&less<<2 | r&greater>>2 }

// compares reports whether some value of e could stand to a bound in one of some ways.
func (s *prover) compares(e plan.Expr, r relation, bound types.Value) bool {
	extent := s.extent(e)
	if extent.OnlyNulls || extent.Ends == nil {
		return !extent.OnlyNulls
	}
	low, high := orderOf(extent.Ends.Value(0), bound), orderOf(extent.Ends.Value(1), bound)
	return r&less != 0 && low < 0 || r&greater != 0 && high > 0 || r&equal != 0 && low <= 0 && high >= 0
}

// orderOf compares values of one layout, of which only one field is ever set.
func orderOf(a, b types.Value) int {
	if a.Type.Kind == types.Uint64 || b.Type.Kind == types.Uint64 {
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	}
	return cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float), cmp.Compare(a.Text, b.Text))
}

func (s *prover) extent(e plan.Expr) grid.Extent {
	extent, known := s.extents[e]
	if known {
		return extent
	}
	if column, ok := e.(*plan.Column); ok && s.described(column) != nil {
		extent = s.described(column).Extent(s.chunk)
	} else if call, ok := e.(*plan.Call); ok && keepsOrder(call) {
		if ends := s.extent(call.Args[0]).Ends; ends != nil {
			mapped := vec.New(call.Type, 2)
			if call.Kernel(mapped, []*vec.Vector{ends}) == nil && !mapped.IsNull(0) && !mapped.IsNull(1) {
				extent.Ends = mapped
			}
		}
	}
	if extent.Ends != nil && orderOf(extent.Ends.Value(0), extent.Ends.Value(1)) > 0 {
		extent.Ends = nil // the writer had another order
	}
	s.extents[e] = extent
	return extent
}

// keepsOrder reports whether a call's result never falls as its one argument rises.
func keepsOrder(call *plan.Call) bool {
	if len(call.Args) != 1 {
		return false
	}
	from, to := call.Args[0].ResultType(), call.Type
	if !from.IsInstant() {
		return call.Name == "cast" && from.IsNumeric() && to.IsNumeric()
	}
	return call.Name == "year" || to.IsInstant() && to.Calendar == from.Calendar && (call.Name == "cast" || strings.HasPrefix(call.Name, "trunc_"))
}
