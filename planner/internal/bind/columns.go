package bind

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// picked is a column that * or COLUMNS stands for.
type picked struct {
	field
	// value is what takes the field's place under REPLACE, or nil.
	value ast.Expr
	// groups are the name, and then those of the pattern that matched it.
	groups []string
}

func (p picked) expr(offset int) ast.Expr {
	if p.value != nil {
		return p.value
	}
	return writer(offset).field(p.field)
}

// starColumns returns the columns of a star, after its EXCLUDE, REPLACE and RENAME.
func (b *block) starColumns(star *ast.Star) ([]picked, error) {
	if b.syntax.From == nil {
		return nil, invalid(star.Offset(), "SELECT * needs a FROM clause")
	}
	fields, err := b.from.expand(star)
	if err != nil {
		return nil, fault.At(star.Offset(), err)
	}
	b.work += len(fields)
	columns := make([]picked, len(fields))
	for i, f := range fields {
		columns[i].field = f
	}
	changed := map[field]bool{}
	change := func(name *ast.Name, clause string, edit func(*picked)) error {
		found := matching(name.Parts[len(name.Parts)-1], fields, fieldName)
		if len(name.Parts) > 1 {
			found = slices.DeleteFunc(found, func(f field) bool { return !slices.Contains(b.from.lookup(name), f) })
		}
		written := strings.Join(name.Parts, ".")
		switch {
		case len(found) == 0:
			return invalid(name.Offset(), "column %q in %s is not among those of *%s", written, clause, suggest.Hint(written, b.from.names()))
		case len(found) > 1:
			return b.from.ambiguous(name, found)
		case changed[found[0]]:
			return invalid(name.Offset(), "column %q is in REPLACE or RENAME twice", written)
		}
		changed[found[0]] = true
		edit(&columns[slices.Index(fields, found[0])])
		return nil
	}
	for _, it := range star.Replace {
		if err := change(writer(it.Expr.Offset()).name(it.Alias), "REPLACE", func(p *picked) { p.value, p.name = it.Expr, it.Alias }); err != nil {
			return nil, err
		}
	}
	for _, rename := range star.Rename {
		if err := change(rename.From, "RENAME", func(p *picked) { p.value, p.name = p.expr(star.Offset()), rename.To }); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// pick returns the columns that COLUMNS chooses. There is at least one.
func (b *block) pick(e *ast.Columns) (columns []picked, err error) {
	if star, ok := e.Choice.(*ast.Star); ok {
		columns, err = b.starColumns(star)
	} else {
		columns, err = b.pickByName(e)
	}
	if err == nil && len(columns) == 0 {
		err = invalid(e.Offset(), "COLUMNS matches no column; there are %s", suggest.List(b.from.names()))
	}
	return columns, err
}

func (b *block) pickByName(e *ast.Columns) (columns []picked, err error) {
	matches, err := b.nameTest(e)
	if err != nil {
		return nil, fault.At(e.Choice.Offset(), err)
	}
	fields, err := everyField(b.from.relation)
	if err != nil {
		return nil, err
	}
	b.work += len(fields)
	for _, f := range fields {
		groups, err := matches(f.name)
		if err != nil {
			return nil, err
		}
		if groups != nil {
			columns = append(columns, picked{field: f, groups: groups})
		}
	}
	return columns, nil
}

// nameTest returns a function that gives the groups of a name that COLUMNS chooses, and nil for any other.
func (b *block) nameTest(e *ast.Columns) (func(name string) ([]string, error), error) {
	groupsIf := func(chosen bool, name string) []string {
		if chosen {
			return []string{name}
		}
		return nil
	}
	if e.Param != "" {
		return func(name string) ([]string, error) {
			test := substituted(e.Choice, map[string]ast.Expr{strings.ToLower(e.Param): writer(e.Pos).text(name)})
			holds, err := b.constantAs(test, "the condition of COLUMNS", types.Bool)
			return groupsIf(holds == types.BoolValue(true), name), err
		}, nil
	}
	texts, err := b.texts(e.Choice, "the argument of COLUMNS")
	if err != nil {
		return nil, err
	}
	if _, isList, _ := b.list(e.Choice); isList {
		listed := map[string]bool{}
		for _, text := range texts {
			found := matching(text, b.from.find(text), fieldName)
			if found == nil {
				return nil, fault.New(fault.ErrQuery, "column %q in COLUMNS does not exist%s", text, suggest.HintOrList(text, "columns", b.from.names()))
			}
			listed[found[0].name] = true
		}
		return func(name string) ([]string, error) { return groupsIf(listed[name], name), nil }, nil
	}
	pattern, err := regexp.Compile(texts[0])
	if err != nil {
		return nil, fault.New(fault.ErrQuery, "the pattern of COLUMNS is not valid: %w", err)
	}
	return func(name string) ([]string, error) {
		groups := pattern.FindStringSubmatch(name)
		if groups != nil {
			groups[0] = name
		}
		return groups, nil
	}, nil
}

// everyField is the fields of *, but for a whole dataset it is those of all its tables:
// the ones that are picked then choose the grid, as they would if they were written out.
func everyField(r relation) (fields []field, err error) {
	switch r := r.(type) {
	case *gridScan:
		if !r.whole || len(r.node.Dataset.Tables) < 2 {
			break
		}
		for _, v := range r.node.Dataset.Variables {
			if !v.Hidden && !v.Bounds {
				fields = append(fields, r.field(v))
			}
		}
		return fields, nil
	case *joined:
		left, leftErr := everyField(r.left)
		right, rightErr := everyField(r.right)
		return r.combine(left, right), cmp.Or(leftErr, rightErr)
	}
	return r.star()
}
