package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// numberLabels has an aggregate group by a number in place of each CASE that chooses among
// fixed texts, so that no cell has a string. The projection gives the groups their texts.
func numberLabels(_ *pass, n plan.Node) plan.Node {
	grouping, ok := n.(*plan.Aggregate)
	if !ok {
		return n
	}
	items := passing(n.Columns())
	for _, k := range grouping.HashedKeys() {
		key := grouping.Keys[k]
		choice, labels := labelsOf(key.Expr)
		if choice == nil {
			continue
		}
		number := &plan.Column{Name: key.Column.Name, Type: choice.ResultType()}
		grouping.Keys[k] = plan.Named{Column: number, Expr: choice}
		items[k].Expr = &plan.Call{Name: "label", Type: labels.Type, Args: []plan.Expr{number}, Table: labels, Total: true, OneToOne: true,
			Kernel: func(out *vec.Vector, args []*vec.Vector) error {
				for i, number := range vec.Values[int64](args[0]) {
					out.Set(i, labels.Value(int(number)))
				}
				return nil
			}}
		n = project(grouping, items)
	}
	return n
}

// labelsOf returns a CASE that gives the place of e's result among the labels, or nil if e is not of that kind.
func labelsOf(e plan.Expr) (*plan.Case, *vec.Vector) {
	choice, ok := e.(*plan.Case)
	if !ok || e.ResultType().Kind != types.String {
		return nil, nil
	}
	var numbers []plan.Expr
	labels, places := new(vec.Vector), map[types.Value]int{}
	for _, result := range append(slices.Clone(choice.Results), choice.Else) {
		label, ok := result.(*plan.Const)
		if !ok {
			return nil, nil
		}
		value := types.TextValue(label.Value.Text)
		if label.Value.Null {
			value = types.NullOf(value.Type)
		}
		if _, known := places[value]; !known {
			places[value] = labels.Len()
			labels.Append(vec.Constant(value))
		}
		numbers = append(numbers, &plan.Const{Value: types.IntValue(int64(places[value]))})
	}
	arms := len(choice.Conds)
	return &plan.Case{Conds: choice.Conds, Results: numbers[:arms], Else: numbers[arms]}, labels
}
