package plan

import (
	"math"
	"slices"
)

// Operands returns the expressions directly inside e.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Call:
		return e.Args
	case *Logic:
		return e.Args
	case *Case:
		return slices.Concat(e.Conds, e.Results, []Expr{e.Else})
	default:
		return nil
	}
}

// MapOperands returns e with f applied to each operand: e itself if none changes.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	old := Operands(e)
	mapped := make([]Expr, len(old))
	for i, operand := range old {
		mapped[i] = f(operand)
	}
	if slices.Equal(old, mapped) {
		return e
	}
	switch e := e.(type) {
	case *Call:
		call := *e
		call.Args = mapped
		return &call
	case *Logic:
		return &Logic{Or: e.Or, Args: mapped}
	default:
		arms := len(mapped) / 2
		return &Case{Conds: mapped[:arms], Results: mapped[arms : 2*arms], Else: mapped[2*arms]}
	}
}

// Substitute returns e with columns replaced.
func Substitute(e Expr, with map[*Column]Expr) Expr { return Substituter(with)(e) }

// Substituter returns Substitute for many expressions. Parts that they share stay shared.
func Substituter(with map[*Column]Expr) func(Expr) Expr {
	replaced := map[Expr]Expr{}
	var visit func(Expr) Expr
	visit = func(e Expr) Expr {
		switch e := e.(type) {
		case *Const:
			return e
		case *Column:
			if replacement, ok := with[e]; ok {
				return replacement
			}
			return e
		}
		if replaced[e] == nil {
			replaced[e] = MapOperands(e, visit)
		}
		return replaced[e]
	}
	return visit
}

// Any reports whether test holds for e, which may be nil, or for anything inside it.
// An operand that is shared, as in BETWEEN, is visited once.
func Any(e Expr, test func(Expr) bool) bool {
	seen := map[Expr]bool{}
	var visit func(Expr) bool
	visit = func(e Expr) bool {
		if _, constant := e.(*Const); !constant {
			if seen[e] {
				return false
			}
			seen[e] = true
		}
		return test(e) || slices.ContainsFunc(Operands(e), visit)
	}
	return e != nil && visit(e)
}

// ColumnsOf returns the columns that the expressions read, each once.
func ColumnsOf(exprs ...Expr) []*Column {
	var columns []*Column
	Any(&Logic{Args: exprs}, func(e Expr) bool {
		if column, ok := e.(*Column); ok {
			columns = append(columns, column)
		}
		return false
	})
	return columns
}

// IsVolatile reports whether e, which may be nil, can give different results for one row.
func IsVolatile(e Expr) bool { return Steady{}.IsVolatile(e) }

// Steady remembers the expressions that are not volatile, for a caller that asks of many which share their parts.
type Steady map[Expr]bool

// IsVolatile is like the function of that name, but looks at no part twice.
func (s Steady) IsVolatile(e Expr) bool {
	if call, ok := e.(*Call); ok && call.Volatile {
		return true
	}
	operands := Operands(e)
	if operands == nil || s[e] {
		return false
	}
	s[e] = !slices.ContainsFunc(operands, s.IsVolatile)
	return !s[e]
}

// Equal reports whether two expressions, either of which may be nil, compute the same.
func Equal(a, b Expr) bool { return new(matcher).equal(a, b) }

// Alike is Equal, but takes volatile calls that are written the same as one.
func Alike(a, b Expr) bool { return (&matcher{volatile: true}).equal(a, b) }

// matcher remembers the pairs that it has found equal, since operands may be shared.
type matcher struct {
	known    map[[2]Expr]bool
	volatile bool // calls can match
}

func (m *matcher) equal(a, b Expr) bool {
	if a == b || m.known[[2]Expr{a, b}] {
		return true
	}
	var alike bool
	switch a := a.(type) {
	case *Const:
		b, ok := b.(*Const)
		return ok && a.Value == b.Value && math.Signbit(a.Value.Float) == math.Signbit(b.Value.Float)
	case *Call:
		b, ok := b.(*Call)
		alike = ok && a.Name == b.Name && a.Type == b.Type && a.Table == b.Table && (m.volatile || !a.Volatile)
	case *Logic:
		b, ok := b.(*Logic)
		alike = ok && a.Or == b.Or
	case *Case:
		_, alike = b.(*Case)
	}
	if !alike || !slices.EqualFunc(Operands(a), Operands(b), m.equal) {
		return false
	}
	if m.known == nil {
		m.known = map[[2]Expr]bool{}
	}
	m.known[[2]Expr{a, b}] = true
	return true
}

// Exprs returns columns as expressions.
func Exprs(columns []*Column) []Expr {
	exprs := make([]Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column
	}
	return exprs
}
