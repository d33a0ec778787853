package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// mostAlternatives bounds the copies that are made of each row.
const mostAlternatives = 8

// alternativeKeys makes a key of x = a OR x = b, where x is from one side of a join and the
// alternatives are from the other: each row there is repeated with each of its different alternatives.
func alternativeKeys(p *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind == plan.Full {
		return n
	}
	conds := plan.Conjuncts(join.Cond)
	for i, cond := range conds {
		tests := alternativesOf(cond)
		if tests == nil {
			continue
		}
		// A side can be repeated only if its rows come out just once for each match.
		var sides []*plan.Node
		if !join.Kind.KeepsRight() {
			sides = append(sides, &join.Right)
		}
		if join.Kind == plan.Inner || join.Kind == plan.Right {
			sides = append(sides, &join.Left)
		}
		for _, side := range sides {
			own := setOf((*side).Columns())
			subject, values := commonSubject(tests, own)
			guards := plan.ColumnsOf(conds[:i]...)
			if subject == nil || function.MayFail(cond) && slices.ContainsFunc(guards, setOf(plan.ColumnsOf(cond)).has) {
				continue
			}
			conds[i] = p.repeatWith(side, subject, values)
			join.Cond = plan.And(conds...)
			break
		}
	}
	return n
}

// alternativesOf returns the equalities that a condition is an OR of, or nil.
func alternativesOf(cond plan.Expr) (tests []*plan.Call) {
	or, ok := cond.(*plan.Logic)
	if !ok || !or.Or || plan.IsVolatile(or) {
		return nil
	}
	for _, branch := range branchesOf(or) {
		if len(branch) > 1 || callOf(branch[0], "=") == nil || len(tests) == mostAlternatives {
			return nil
		}
		tests = append(tests, callOf(branch[0], "="))
	}
	return tests
}

// commonSubject returns the expression from elsewhere that each test compares with a value of one side, or nil.
func commonSubject(tests []*plan.Call, side columnSet) (subject plan.Expr, values []plan.Expr) {
	for _, test := range tests {
		x, value := test.Args[0], test.Args[1]
		if side.meets(x) {
			x, value = value, x
		}
		if side.meets(x) || plan.ColumnsOf(x) == nil || !side.covers(value) || x.ResultType() != value.ResultType() || subject != nil && !plan.Equal(subject, x) {
			return nil, nil
		}
		subject, values = x, append(values, value)
	}
	if !slices.ContainsFunc(values, side.meets) {
		return nil, nil
	}
	return subject, values
}

// repeatWith gives a side a row for each distinct one of the values, and returns the equality with that.
func (p *pass) repeatWith(side *plan.Node, subject plan.Expr, values []plan.Expr) plan.Expr {
	call := func(name string, args ...plan.Expr) plan.Expr {
		e, err := function.Call(name, args...)
		p.fail(err)
		return e
	}
	number := &plan.Column{Name: "alternative", Type: types.Of(types.Int64)}
	numbers, choice := &plan.Values{Out: []*plan.Column{number}}, &plan.Case{Else: &plan.Const{Value: types.NullOf(subject.ResultType())}}
	for i, value := range values {
		nth := &plan.Const{Value: types.IntValue(int64(i))}
		chosen := []plan.Expr{call("=", number, nth)}
		for _, earlier := range values[:i] {
			chosen = append(chosen, call("is distinct from", value, earlier))
		}
		numbers.Rows = append(numbers.Rows, []plan.Expr{nth})
		choice.Conds, choice.Results = append(choice.Conds, plan.And(chosen...)), append(choice.Results, value)
	}
	key := plan.Named{Column: &plan.Column{Name: "any of " + plan.Text(values...), Type: subject.ResultType()}, Expr: choice}
	*side = project(&plan.Join{Kind: plan.Inner, Left: *side, Right: numbers}, append(passing((*side).Columns()), key))
	return call("=", subject, key.Column)
}
