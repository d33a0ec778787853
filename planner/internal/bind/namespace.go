package bind

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// field is a column that a name can refer to: an expression, or a variable that may not be read yet.
type field struct {
	name     string
	expr     plan.Expr
	scan     *gridScan
	variable *grid.Variable
}

// use returns the field's value, for a mention at an offset.
func (f field) use(offset int) plan.Expr {
	if f.scan != nil {
		return f.scan.read(f.variable, offset)
	}
	return f.expr
}

func (f field) isUsed() bool { return f.scan == nil || f.scan.columns[f.variable] != nil }

func fieldName(f field) string { return f.name }

// relation is the columns of a table or a join.
type relation interface {
	// find returns the fields that have a name, in any letter case.
	find(name string) []field
	// star returns the fields of *.
	star() ([]field, error)
	// names returns what to suggest.
	names() []string
}

// columnList is a relation whose fields are all known.
type columnList struct {
	fields  []field
	byName  map[string][]field
	repeats map[string]int
}

// listOf makes a relation of columns.
func listOf(columns []*plan.Column) *columnList {
	list := &columnList{}
	for _, column := range columns {
		list.add(field{name: column.Name, expr: column})
	}
	return list
}

// add appends a field. A repeated name gets a suffix, as in a, a_1.
func (l *columnList) add(f field) {
	if l.byName == nil {
		l.byName, l.repeats = map[string][]field{}, map[string]int{}
	}
	for stem := f.name; slices.ContainsFunc(l.find(f.name), func(other field) bool { return other.name == f.name }); {
		l.repeats[stem]++
		f.name = stem + "_" + strconv.Itoa(l.repeats[stem])
	}
	key := strings.ToLower(f.name)
	l.fields, l.byName[key] = append(l.fields, f), append(l.byName[key], f)
}

func (l *columnList) find(name string) []field { return l.byName[strings.ToLower(name)] }
func (l *columnList) star() ([]field, error)   { return l.fields, nil }

func (l *columnList) names() []string {
	names := make([]string, len(l.fields))
	for i, f := range l.fields {
		names[i] = f.name
	}
	return names
}

// table is a relation that can qualify a name.
type table struct {
	relation
	name    string
	dataset string // of dataset.table without an alias
}

// namespace is a FROM clause, or a part of one.
type namespace struct {
	relation
	node   plan.Node
	tables []table
}

// matching returns the items that an identifier refers to: see catalog.Match.
func matching[T any](identifier string, items []T, nameOf func(T) string) []T {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
	}
	var found []T
	for _, i := range catalog.Match(identifier, names) {
		found = append(found, items[i])
	}
	return found
}

func split(name *ast.Name) (qualifier []string, column string) {
	last := len(name.Parts) - 1
	return name.Parts[:last], name.Parts[last]
}

// qualified returns the tables that a qualifier refers to. A dataset's name also stands for its tables.
func (n *namespace) qualified(qualifier []string) []table {
	dataset := func(t table) string { return t.dataset }
	found := matching(qualifier[len(qualifier)-1], n.tables, func(t table) string { return t.name })
	switch {
	case len(qualifier) > 1:
		return matching(strings.Join(qualifier[:len(qualifier)-1], "."), found, dataset)
	case found == nil:
		return matching(qualifier[0], n.tables, dataset)
	default:
		return found
	}
}

// lookup returns the fields that a name refers to.
func (n *namespace) lookup(name *ast.Name) []field {
	qualifier, column := split(name)
	if len(qualifier) == 0 {
		return matching(column, n.find(column), fieldName)
	}
	var found []field
	for _, t := range n.qualified(qualifier) {
		found = append(found, t.find(column)...)
	}
	return matching(column, found, fieldName)
}

// expand returns the fields of a star.
func (n *namespace) expand(star *ast.Star) ([]field, error) {
	from := n.relation
	if len(star.Qualifier) > 0 {
		switch found := n.qualified(star.Qualifier); len(found) {
		case 0:
			return nil, unknownTable(star.Offset(), star.Qualifier, n.tableNames())
		case 1:
			from = found[0].relation
		default:
			return nil, invalid(star.Offset(), "table %q is ambiguous; give each table an alias", strings.Join(star.Qualifier, "."))
		}
	}
	fields, err := from.star()
	if err != nil {
		return nil, err
	}
	excluded := map[field]bool{}
	for _, name := range star.Exclude {
		qualifier, column := split(name)
		found := matching(column, from.find(column), fieldName)
		if len(qualifier) > 0 {
			found = n.lookup(name)
		}
		if found == nil {
			return nil, invalid(name.Offset(), "column %q in EXCLUDE does not exist%s", column, suggest.HintOrList(column, "columns", from.names()))
		}
		maps.Copy(excluded, setOf(found))
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return excluded[f] }), nil
}

func (n *namespace) tableNames() []string {
	var names []string
	for _, t := range n.tables {
		if t.name != "" {
			names = append(names, t.name)
		}
	}
	return names
}

func (n *namespace) ambiguous(name *ast.Name, found []field) error {
	var choices []string
	for _, f := range found {
		owner := slices.IndexFunc(n.tables, func(t table) bool { return t.name != "" && slices.Contains(t.find(f.name), f) })
		if owner >= 0 {
			choices = append(choices, quoted(n.tables[owner].name)+"."+quoted(f.name))
		}
	}
	fix := "give each table an alias"
	if choices = slices.Compact(choices); len(choices) > 1 {
		fix = "write " + strings.Join(choices, " or ")
	}
	return invalid(name.Offset(), "column %q is ambiguous: %s", strings.Join(name.Parts, "."), fix)
}

func unknownTable(offset int, qualifier, tables []string) error {
	return invalid(offset, "table %q is not in FROM%s", strings.Join(qualifier, "."), suggest.HintOrList(qualifier[len(qualifier)-1], "tables", tables))
}

// quoted returns a name as it must be written in SQL.
func quoted(name string) string {
	const letters = "abcdefghijklmnopqrstuvwxyz_"
	lower := strings.ToLower(name)
	if strings.IndexAny(lower, letters) == 0 && strings.Trim(lower, letters+"0123456789") == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
