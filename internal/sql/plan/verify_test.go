package plan

import (
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
)

func TestVerifyNamesEachFault(t *testing.T) {
	column := func(name string, kind types.Kind) *Column { return &Column{Name: name, Type: types.Of(kind)} }
	a, b, flag, text := column("a", types.Int64), column("b", types.Int64), column("flag", types.Bool), column("text", types.String)
	of := func(columns ...*Column) Node { return &Values{Out: columns} }
	twice := of()
	for want, root := range map[string]Node{
		"":                          &Filter{Unary: Unary{&Join{Left: of(a, flag), Right: of(b), Keys: []JoinKey{{Left: a, Right: b}}}}, Cond: flag},
		"flag is not in its input":  &Filter{Unary: Unary{of(a)}, Cond: flag},
		"a is BIGINT, not BOOLEAN":  &Filter{Unary: Unary{of(a)}, Cond: a},
		"b is BIGINT, not BOOLEAN":  &Filter{Unary: Unary{of(b, flag)}, Cond: And(flag, b)},
		"an expression is missing":  &Filter{Unary: Unary{of(a)}},
		"also makes the column a":   &Join{Left: of(a), Right: of(a)},
		"in two places":             &Union{Branches: []Node{twice, twice}},
		"in the column text":        &Project{Unary{of(a)}, []Named{{text, a}}},
		"2 values for 1 columns":    &Union{Out: []*Column{a}, Branches: []Node{of(b, flag)}},
		"b is on the wrong side":    &Join{Left: of(a), Right: of(b), Keys: []JoinKey{{Left: b, Right: a}}},
		"stored differently":        &Join{Left: of(a), Right: of(text), Keys: []JoinKey{{Left: a, Right: text}}},
		"is not below it":           &Join{Left: of(a), Right: of(b), Prunes: []Prune{{Scan: &Scan{}}}},
		"no dense axis":             &Aggregate{Unary: Unary{of(a)}, Keys: []Named{{b, a}}, Closing: ByBlock},
		"text is VARCHAR, not BIGI": &Reuse{Shared: &Shared{Plan: of(text)}, Out: []*Column{a}},
	} {
		if err := Verify(root); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
