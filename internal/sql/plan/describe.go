package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Describe returns a node's name, and what it does, for plans and profiles.
func Describe(n Node) (name, detail string) {
	switch n := n.(type) {
	case *Scan:
		return "Scan", clauses(n.Name+":", Text(Exprs(n.Columns())...))
	case *Filter:
		return "Filter", Text(n.Cond)
	case *Project:
		return "Project", Text(exprsAt(n.Expressions())...)
	case *Aggregate:
		return "Aggregate", clauses(callsText(n.Calls), labelled("by", Text(exprsAt(namedExprs(n.Keys))...)))
	case *Window:
		calls := make([]*AggCall, len(n.Calls))
		for i, call := range n.Calls {
			calls[i] = &call.AggCall
		}
		return "Window", clauses(callsText(calls), labelled("by", Text(n.PartitionBy...)), labelled("in order of", orderText(n.OrderBy)))
	case *Blocks:
		return "Blocks", n.text()
	case *Join:
		return "Join", clauses(n.kindText(), labelled("on", n.condText()))
	case *Sort:
		if n.Keep != NoLimit {
			return "Top", fmt.Sprint(n.Keep, " by ", orderText(n.Keys))
		}
		return "Sort", orderText(n.Keys)
	case *Limit:
		return "Limit", strings.TrimSuffix(strings.Replace(fmt.Sprint(n.Count, " after ", n.Skip), "-1", "all", 1), " after 0")
	case *Values:
		return "Values", fmt.Sprint("rows: ", len(n.Rows))
	case *Reuse:
		return "Shared", n.Shared.Name
	case *Receive:
		return "Receive", Text(Exprs(n.Out)...)
	case *Recursive:
		return "Recursive", n.Name
	case *Working:
		return "Working", n.Of.Name
	case *Union:
		return "Union", ""
	default:
		return "OneRow", ""
	}
}

var joinNames = [...]string{"inner", "left", "right", "full", "single", "mark", "semi", "anti"}

func (j *Join) kindText() string {
	switch {
	case j.Closest == nil:
		return joinNames[j.Kind]
	case j.Closest.Required:
		return "asof"
	default:
		return "asof left"
	}
}

func (j *Join) condText() string {
	var conds []Expr
	for _, key := range j.Keys {
		name := map[bool]string{false: "=", true: "is not distinct from"}[key.NullsMatch]
		conds = append(conds, &Call{Name: name, Args: []Expr{key.Left, key.Right}})
	}
	if j.Cover != nil && !slices.Contains(Conjuncts(j.Cond), j.Cover.Cond) {
		conds = append(conds, j.Cover.Cond)
	}
	if c := j.Closest; c != nil {
		conds = append(conds, &Call{Name: c.Operator, Args: []Expr{c.Left, c.Right}})
	}
	if j.Crop != nil {
		for _, axis := range j.Crop.Conds {
			conds = append(conds, Conjuncts(axis.Cond)...)
		}
	}
	return Text(append(conds, Conjuncts(j.Cond)...)...)
}

func callsText(calls []*AggCall) string {
	texts := make([]string, len(calls))
	for i, call := range calls {
		args := Text(call.Args...)
		if call.Distinct {
			args = "DISTINCT " + args
		} else if args == "" && call.Name == "count" {
			args = "*"
		}
		name := call.Name
		if call.Reading == FirstReading {
			name = call.Column.Name
		}
		if name += "(" + args + ")"; call.MostRows > 0 {
			name += " from its tail"
		} else if call.SteadyFactor {
			name += " scaled by row"
		}
		texts[i] = clauses(name, labelled("where", Text(Conjuncts(call.Filter)...)))
	}
	return strings.Join(texts, ", ")
}

func orderText(keys []SortKey) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = Text(key.Expr)
		if key.Desc {
			texts[i] += " DESC"
		}
		if key.NullsFirst {
			texts[i] += " NULLS FIRST"
		}
	}
	return strings.Join(texts, ", ")
}

func exprsAt(places []*Expr) []Expr {
	exprs := make([]Expr, len(places))
	for i, place := range places {
		exprs[i] = *place
	}
	return exprs
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + " " + text
}

func clauses(texts ...string) string {
	return strings.TrimSuffix(strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " "), ":")
}
