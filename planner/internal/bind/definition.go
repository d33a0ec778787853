package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// maxRepeatedWork is what may be spent on binding one definition again and again.
// After that it is shared, or a chain in which each CTE uses the last one twice
// would double at every step.
const maxRepeatedWork = 256 * queryWork

// withClause is the CTEs of one WITH that are visible at some point.
type withClause struct {
	written     []ast.CTE
	names       []string
	definitions []*definition
	parent      *withClause
}

// definition is a CTE or a view. It is bound afresh at each use, so that each use
// gets its own filters and columns, unless two runs could disagree or cost too much.
type definition struct {
	name    string
	columns []string
	query   *ast.Query
	around  env
	// recursive is set if the query may read itself, and working in the definition that it then sees.
	recursive bool
	working   *plan.Recursive

	binding  bool
	work     int
	first    *plan.Project // the first use, until it is shared
	width    int           // its columns
	unstable bool
	shared   *plan.Shared
}

// with adds a WITH clause, in which each CTE sees those before it.
func (e env) with(ctes []ast.CTE) (env, error) {
	all, seen := withClause{parent: e.ctes}, map[string]bool{}
	for _, cte := range ctes {
		if seen[cte.Name] {
			return env{}, invalid(cte.Offset(), "WITH defines %q twice", cte.Name)
		}
		seen[cte.Name] = true
		all.written = append(all.written, cte)
		all.names = append(all.names, cte.Name)
		all.definitions = append(all.definitions, &definition{name: cte.Name, columns: cte.Columns, query: cte.Query, around: e, recursive: cte.Recursive})
		e.ctes = new(all)
	}
	return e, nil
}

// cte returns the innermost CTE of a name, or nil.
func (e env) cte(name *ast.TableName) (*definition, error) {
	for with := e.ctes; with != nil && len(name.Parts) == 1; with = with.parent {
		found := catalog.Match(name.Parts[0], with.names)
		if len(found) > 1 {
			return nil, invalid(name.Offset(), "table %q is ambiguous: write %q or %q", name.Parts[0], with.names[found[0]], with.names[found[1]])
		}
		if len(found) == 1 {
			return with.definitions[found[0]], nil
		}
	}
	return nil, nil
}

func (e env) cteNames() []string {
	var names []string
	for with := e.ctes; with != nil; with = with.parent {
		names = append(names, with.names...)
	}
	return names
}

// view binds a use of a view. Positions in its text mean nothing in this statement's,
// so its errors point to the use.
func (b *binder) view(entry catalog.Entry, offset int) (plan.Node, error) {
	if b.views[entry.View] == nil {
		b.views[entry.View] = &definition{name: entry.Name, columns: entry.View.Columns, query: entry.View.Query}
	}
	if b.views[entry.View].binding {
		return nil, invalid(offset, "view %q is defined in terms of itself", entry.Name)
	}
	node, err := b.use(b.views[entry.View])
	return node, within("view "+entry.Name, offset, err)
}

// within moves an error, which may be nil, from the text of a view or a macro to its use.
func within(what string, offset int, err error) error {
	if err == nil {
		return nil
	}
	var inner *definitionError
	if !errors.As(err, &inner) {
		inner = &definitionError{what, err}
	}
	return &fault.Positioned{Offset: offset, Err: inner}
}

// definitionError is an error in the text of a view or a macro.
type definitionError struct {
	what string
	err  error
}

func (e *definitionError) Error() string { return fmt.Sprintf("in %s: %v", e.what, e.err) }
func (e *definitionError) Unwrap() error { return e.err }

// use returns the plan of one use of a definition.
func (b *binder) use(d *definition) (plan.Node, error) {
	if d.working != nil {
		return d.workingTable(), nil
	}
	if d.first != nil && (d.unstable || d.work > maxRepeatedWork) {
		d.share()
		clear(b.instability)
	}
	if d.shared != nil {
		reader := reuse(d.shared)
		if len(reader.Out) > d.width { // the first use asked for more, beside its columns
			return project(reader, copies(reader.Out[:d.width])...), nil
		}
		return reader, nil
	}
	before := b.work
	d.binding = true
	node, err := b.bodyOf(d)
	d.binding, d.work = false, d.work+b.work-before
	if err != nil {
		return nil, err
	}
	renamed := project(node, copies(node.Columns())...)
	if len(d.columns) > len(renamed.Items) {
		return nil, tooManyNames(d.query.Offset(), d.name, len(renamed.Items), len(d.columns))
	}
	for i, name := range d.columns {
		renamed.Items[i].Column.Name = name
	}
	if d.first == nil {
		d.first, d.width, d.unstable = renamed, len(renamed.Items), b.unstable(node)
	}
	return renamed, nil
}

func (b *binder) bodyOf(d *definition) (plan.Node, error) {
	if d.recursive {
		if node, err := b.recursive(d); node != nil || err != nil {
			return node, err
		}
	}
	return b.query(d.query, d.around)
}

// share moves the plan of the first use to where later uses can read it too.
func (d *definition) share() {
	moved := project(d.first.Input, slices.Clone(d.first.Items)...)
	for i, item := range moved.Items {
		moved.Items[i].Column = new(*item.Column)
	}
	d.shared = &plan.Shared{Name: d.name, Plan: moved}
	reader := reuse(d.shared)
	for i, column := range reader.Out {
		d.first.Items[i].Expr = column
	}
	d.first.Input, d.first = reader, nil
}

// unstable reports whether two runs of a plan could give different rows.
func (b *binder) unstable(node plan.Node) bool {
	switch node.(type) {
	case *plan.Aggregate, *plan.Window, *plan.Limit, *plan.Recursive:
		return true
	}
	found, known := b.instability[node]
	if !known {
		found = plan.IsVolatile(&plan.Logic{Args: expressionsOf(node)}) ||
			slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return b.unstable(*input) })
		b.instability[node] = found
	}
	return found
}

func tooManyNames(offset int, table string, columns, names int) error {
	return invalid(offset, "%s is given %d column names, but has only %d", table, names, columns)
}
