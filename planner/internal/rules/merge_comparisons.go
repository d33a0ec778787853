package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// These are where one lookup beats a vectorized comparison for each term.
const manyEqualities, manyRanges = 8, 32

// mergeComparisons turns x = 1 OR x = 2 OR … into x IN (1, 2, …), and many ORed ranges
// of x into one search. It does the same for their negations under an AND.
func mergeComparisons(_ *pass, n plan.Node) plan.Node {
	rewriteExprs(n, func(e plan.Expr) plan.Expr {
		terms, ok := e.(*plan.Logic)
		if !ok || len(terms.Args) < manyEqualities {
			return e
		}
		args := slices.Clone(terms.Args)
		for _, f := range familiesOf(terms) {
			merged, replaced := f.merge()
			if !terms.Or {
				merged = negated(merged)
			}
			if merged == nil {
				continue
			}
			for _, at := range replaced {
				args[at] = nil
			}
			args[replaced[0]] = merged // so that it guards what its terms did
		}
		return logic(terms.Or, slices.DeleteFunc(args, func(arg plan.Expr) bool { return arg == nil }))
	})
	return n
}

// family is the terms that bound one expression by constants.
type family struct {
	subject plan.Expr
	ranges  []function.Range
	at      []int // among all the terms
}

func familiesOf(terms *plan.Logic) (all []*family) {
	byText := map[string][]*family{}
	for at, term := range terms.Args {
		if !terms.Or {
			term = negated(term)
		}
		subject, r := rangeOf(term)
		if subject == nil {
			continue
		}
		text := plan.Text(subject)
		i := slices.IndexFunc(byText[text], func(f *family) bool { return plan.Equal(f.subject, subject) })
		if i < 0 {
			all = append(all, &family{subject: subject})
			i, byText[text] = len(byText[text]), append(byText[text], all[len(all)-1])
		}
		f := byText[text][i]
		f.ranges, f.at = append(f.ranges, r), append(f.at, at)
	}
	return all
}

// merge returns one condition for the OR of some of the terms, and where they are, or nil if they are too few.
func (f *family) merge() (_ plan.Expr, replaced []int) {
	if len(f.ranges) < manyEqualities || plan.IsVolatile(f.subject) || isEndless(f.subject) {
		return nil, nil
	}
	var points []plan.Expr
	for i, r := range f.ranges {
		if r.Low == r.High && r.Low.Included {
			points, replaced = append(points, r.Low.At), append(replaced, f.at[i])
		}
	}
	if len(f.ranges)-len(points) >= manyRanges {
		return function.InRanges(f.subject, f.ranges), f.at
	}
	if in, err := function.In(f.subject, points); err == nil && len(points) >= manyEqualities {
		return in, replaced
	}
	return nil, nil
}

// isEndless reports whether e counts along a dimension that is too long to go through, which only plain comparisons prune.
func isEndless(e plan.Expr) bool {
	column, ok := e.(*plan.Column)
	return ok && column.Origin != nil && column.Origin.Role == grid.Index && int64(column.Origin.Dims[0].Len) > axes.MaxEvaluated
}

// rangeOf returns the expression that a condition, which may be nil, holds within a range, or nil if it does anything else.
func rangeOf(cond plan.Expr) (subject plan.Expr, r function.Range) {
	for _, part := range plan.Conjuncts(cond) {
		compared, operator, bound := comparisonOf(part)
		if bound == nil || compared.ResultType() != bound.Value.Type || subject != nil && !plan.Equal(subject, compared) {
			return nil, r
		}
		end := function.End{At: bound, Included: operator != "<" && operator != ">"}
		isLow, isHigh := operator[0] != '<', operator[0] != '>'
		if isLow && r.Low.At != nil || isHigh && r.High.At != nil {
			return nil, r
		}
		if subject = compared; isLow {
			r.Low = end
		}
		if isHigh {
			r.High = end
		}
	}
	return subject, r
}

// negated returns NOT cond, or nil for nil.
func negated(cond plan.Expr) plan.Expr {
	if not := callOf(cond, "not"); not != nil {
		return not.Args[0]
	}
	name, args := "not", []plan.Expr{cond}
	if unequal := callOf(cond, "<>"); unequal != nil {
		name, args = "=", unequal.Args
	} else if cond == nil {
		return nil
	}
	opposite, _ := function.Call(name, args...) // the operands have been bound in this way once
	return opposite
}
