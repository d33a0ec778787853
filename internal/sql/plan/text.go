package plan

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
)

// maxText is about where the text of one expression or list is cut short.
const maxText = 160

// Text writes expressions for people, much as in SQL.
func Text(exprs ...Expr) string {
	var p printer
	p.list(exprs, ", ", false)
	if p.Len() > maxText {
		return strings.ToValidUTF8(p.String()[:maxText], "") + "…"
	}
	return p.String()
}

type printer struct{ strings.Builder }

var infix = []string{
	"+", "-", "*", "/", "//", "%", "^", "||", "&", "|", "<<", ">>", "=", "<>", "<", "<=", ">", ">=",
	"is distinct from", "is not distinct from", "like", "ilike",
}

func (p *printer) list(exprs []Expr, separator string, nested bool) {
	for i, e := range exprs {
		if p.Len() > maxText {
			return
		}
		if i > 0 {
			p.WriteString(separator)
		}
		p.expr(e, nested)
	}
}

func (p *printer) around(before string, exprs []Expr, separator string, nested bool, after string) {
	p.WriteString(before)
	p.list(exprs, separator, nested)
	p.WriteString(after)
}

// expr writes e, in parentheses if it is an operator that is nested in another.
func (p *printer) expr(e Expr, nested bool) {
	open, closing := "", ""
	if nested {
		open, closing = "(", ")"
	}
	switch e := e.(type) {
	case *Column:
		if e.Alias != "" {
			p.WriteString(e.Alias + ".")
		}
		p.WriteString(e.Name)
	case *Const:
		if t := e.Value.Type; e.Value.Null || t.IsNumeric() || t.Kind == types.Bool {
			p.WriteString(e.Value.String())
		} else {
			p.WriteString("'" + e.Value.String() + "'")
		}
	case *Logic:
		p.around(open, e.Args, map[bool]string{false: " AND ", true: " OR "}[e.Or], true, closing)
	case *Case:
		p.WriteString("CASE")
		for i := range e.Conds {
			p.around(" WHEN ", []Expr{e.Conds[i], e.Results[i]}, " THEN ", false, "")
		}
		p.around(" ELSE ", []Expr{e.Else}, "", false, " END")
	case *Call:
		switch {
		case len(e.Args) == 2 && slices.Contains(infix, e.Name):
			p.around(open, e.Args, " "+strings.ToUpper(e.Name)+" ", true, closing)
		case e.Name == "cast":
			p.around("", e.Args, "", true, "::"+e.Type.String())
		case e.Name == "in":
			p.around(open, e.Args[:1], "", true, " IN ")
			p.around("(", e.Args[1:], ", ", false, ")"+closing)
		case strings.HasPrefix(e.Name, "is "):
			p.around(open, e.Args, "", true, " "+strings.ToUpper(e.Name)+closing)
		default:
			p.around(e.Name+"(", e.Args, ", ", false, ")")
		}
	}
}
