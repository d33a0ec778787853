package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/plan"
)

// secondReading returns the same rows as a slot has, under new columns. They are computed again
// if that gives the same, so that a grid stays a grid, and otherwise both readers share them.
func secondReading(slot *plan.Node) (plan.Node, map[*plan.Column]plan.Expr) {
	renamed := map[*plan.Column]plan.Expr{}
	if again := replica(*slot); again != nil {
		rename(again, renamed)
		return again, renamed
	}
	columns := (*slot).Columns()
	rename(*slot, renamed)
	shared := &plan.Shared{Name: "outer rows", Plan: *slot}
	*slot = &plan.Reuse{Shared: shared, Out: columns}
	reader := reuse(shared)
	return reader, replacing(columns, reader.Out)
}

// replica copies the nodes of a plan that has just been bound, for rename. It returns nil if two runs could disagree.
func replica(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		node = new(*n)
	case *plan.Filter:
		node = new(*n)
	case *plan.Project:
		node = new(*n)
	case *plan.Reuse:
		node = new(*n)
	case *plan.Join:
		if n.Mark != nil || n.Closest != nil {
			return nil
		}
		node = new(*n)
	case *plan.Union:
		node = &plan.Union{Out: n.Out, Branches: slices.Clone(n.Branches)}
	default:
		return nil
	}
	if slices.ContainsFunc(expressionsOf(node), plan.IsVolatile) {
		return nil
	}
	for _, input := range node.Inputs() {
		if *input = replica(*input); *input == nil {
			return nil
		}
	}
	return node
}

// rename gives new columns to a plan that has just been bound, and notes them.
func rename(node plan.Node, renamed map[*plan.Column]plan.Expr) {
	for _, input := range node.Inputs() {
		rename(*input, renamed)
	}
	for _, place := range outputsOf(node) {
		if renamed[*place] == nil {
			renamed[*place] = new(**place)
		}
		*place = renamed[*place].(*plan.Column)
	}
	substitute := plan.Substituter(renamed)
	for _, e := range node.Expressions() {
		*e = substitute(*e)
	}
}

// outputsOf returns where a node keeps the columns that it makes. Others may hold its lists, so it gets copies of them.
func outputsOf(node plan.Node) []**plan.Column {
	itself := func(column **plan.Column) **plan.Column { return column }
	named := func(item *plan.Named) **plan.Column { return &item.Column }
	switch n := node.(type) {
	case *plan.Scan:
		return placesIn(&n.Reads, func(read *plan.Read) **plan.Column { return &read.Column })
	case *plan.Project:
		return placesIn(&n.Items, named)
	case *plan.Aggregate:
		return append(placesIn(&n.Keys, named), placesIn(&n.Calls, func(call **plan.AggCall) **plan.Column { return &(*call).Column })...)
	case *plan.Window:
		return placesIn(&n.Calls, func(call **plan.WindowCall) **plan.Column { return &(*call).Column })
	case *plan.Values:
		return placesIn(&n.Out, itself)
	case *plan.Union:
		return placesIn(&n.Out, itself)
	case *plan.Reuse:
		return placesIn(&n.Out, itself)
	case *plan.Recursive:
		return placesIn(&n.Out, itself)
	case *plan.Working:
		return placesIn(&n.Out, itself)
	case *plan.Join:
		if n.Mark != nil {
			return []**plan.Column{&n.Mark}
		}
	}
	return nil
}

func placesIn[T any](list *[]T, column func(*T) **plan.Column) (places []**plan.Column) {
	*list = slices.Clone(*list)
	for i := range *list {
		places = append(places, column(&(*list)[i]))
	}
	return places
}
