// Package catalog holds what the names in a statement can refer to.
package catalog

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Namespace is the names that statements can use. Once it is shared, it is replaced and never changed.
type Namespace struct {
	Datasets map[string]*grid.Dataset
	Views    map[string]*View
	// Functions are the user's, by lower-case name.
	Functions map[string]Function
	// Macros, TableMacros and Variables are by lower-case name too.
	Macros, TableMacros map[string]*Macro
	Variables           map[string]Constant
	// Kept holds the contents of those Datasets that CREATE TABLE made.
	Kept map[string]Kept
}

// Kept is the contents of a table. They last while a namespace or a statement holds them.
type Kept interface {
	Hold()
	LetGo()
}

// Macro is an expression or a query with parameters, which is written out at each use.
type Macro struct {
	*ast.CreateMacro
	SQL string // the statement that made it
}

// Constant is the value of a parameter or of a variable. It is a list if Items is not nil.
type Constant struct {
	types.Value
	Items []types.Value
}

// Function binds a call of a user's function, which will run under ctx.
type Function func(ctx context.Context, args []plan.Expr) (plan.Expr, error)

// Clone returns a copy that can be changed.
func (n Namespace) Clone() Namespace {
	return Namespace{
		Datasets: cloned(n.Datasets), Views: cloned(n.Views), Functions: cloned(n.Functions),
		Macros: cloned(n.Macros), TableMacros: cloned(n.TableMacros), Variables: cloned(n.Variables), Kept: cloned(n.Kept),
	}
}

// Over returns the names of n, and those of another namespace that they do not hide.
func (n Namespace) Over(under Namespace) Namespace {
	all := under.Clone()
	for _, name := range n.Names() {
		delete(all.Datasets, name)
		delete(all.Views, name)
		delete(all.Kept, name)
	}
	maps.Copy(all.Datasets, n.Datasets)
	maps.Copy(all.Views, n.Views)
	maps.Copy(all.Kept, n.Kept)
	maps.Copy(all.Functions, n.Functions)
	maps.Copy(all.Macros, n.Macros)
	maps.Copy(all.TableMacros, n.TableMacros)
	maps.Copy(all.Variables, n.Variables)
	return all
}

// cloned is maps.Clone, but never nil.
func cloned[T any](m map[string]T) map[string]T {
	clone := make(map[string]T, len(m))
	maps.Copy(clone, m)
	return clone
}

// Scope is what one statement sees. Nothing in it changes while the statement is planned.
type Scope struct {
	Namespace
	// Open opens quoted sources as one, or refuses to when they are off.
	Open func(ctx context.Context, sources []string, options []ast.Option) (*grid.Dataset, error)
	// Latest, if set, returns the version of a registered dataset that the statement sees.
	Latest func(context.Context, *grid.Dataset) (*grid.Dataset, error)
	// Finish optimizes a query whose rows binding needs, and Collect runs it, with its tiles' memory reserved.
	Finish  func(context.Context, plan.Node) (plan.Node, error)
	Collect func(context.Context, plan.Node) ([]*vec.Batch, error)
	// Used, if set, is told of each view and registered dataset that a name is resolved to.
	Used func(Entry)
	// UsedMacro and UsedVariable, if set, are told likewise.
	UsedMacro    func(*Macro)
	UsedVariable func(name string)
	// Splitting is set if other processes will plan the statement again.
	Splitting bool

	Params      []Constant
	NamedParams map[string]Constant
	// StandIns is set if the statement is only checked.
	StandIns *StandIns
	Now      time.Time
}

// View is a named query, which is bound afresh at each use.
type View struct {
	Columns []string // new names for the query's first columns
	Query   *ast.Query
	SQL     string // the statement that made it
}

// Entry is what a table's name refers to: a View, or a Dataset.
type Entry struct {
	// Name is the view's or the dataset's, as registered. That of a quoted source
	// is its last element without extensions: air for 'data/air.zarr'.
	Name    string
	View    *View
	Dataset *grid.Dataset
	Table   *grid.Table // nil unless one of the dataset's tables was named

	tableName string // which a set has yet to be opened for
}

// Open returns the entry with the files of its set that a query needs. One of a view or of a single file stays as it is.
func (e Entry) Open(ctx context.Context, session grid.Session, need grid.Need) (_ Entry, err error) {
	if e.Dataset == nil || e.Dataset.Set == nil {
		return e, nil
	}
	if e.Dataset, err = e.Dataset.Set.Open(ctx, session, need); err != nil {
		return e, err
	}
	for _, t := range e.Dataset.Tables {
		t.Name = cmp.Or(e.Dataset.Renames[t.Name], t.Name)
	}
	if e.tableName == "" {
		return e, nil
	}
	picked, err := e.pick(e.tableName)
	if err != nil && (need.Files != grid.Everything || need.Rows > 0) {
		return e, grid.ErrTooFewFiles
	}
	return picked, err
}

// Resolve looks a registered table's name up. Its errors carry the name's position.
func (s *Scope) Resolve(ctx context.Context, name *ast.TableName) (Entry, error) {
	entry, err := s.registered(ctx, name.Parts)
	if err == nil && s.Used != nil {
		s.Used(entry)
	}
	return entry, fault.At(name.Offset(), err)
}

// Names returns the names of the datasets and the views, sorted.
func (n Namespace) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(n.Datasets)), maps.Keys(n.Views))
	slices.Sort(names)
	return slices.Compact(names)
}

// Match returns the indexes of the names that an identifier refers to: those
// that equal it, or else those that differ only in case. Several make it ambiguous.
func Match(identifier string, names []string) []int {
	var exact, folded []int
	for i, name := range names {
		if name == identifier {
			exact = append(exact, i)
		} else if strings.EqualFold(name, identifier) {
			folded = append(folded, i)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}

// Quoted opens sources that stand in the query.
func (s *Scope) Quoted(ctx context.Context, sources []string, options []ast.Option) (Entry, error) {
	if s.Open == nil {
		return Entry{}, fault.New(fault.ErrPermission, "a quoted source cannot stand in this query; register it as a table")
	}
	dataset, err := s.Open(ctx, sources, options)
	if err != nil {
		return Entry{}, err
	}
	// A URL's query may hold credentials, and the name is shown in plans.
	location, _, _ := strings.Cut(dataset.Source, "?")
	stem, _, _ := strings.Cut(path.Base(strings.ReplaceAll(location, `\`, "/")), ".")
	return Entry{Name: stem, Dataset: dataset}, nil
}

func (s *Scope) registered(ctx context.Context, parts []string) (Entry, error) {
	names, written := s.Names(), strings.Join(parts, ".")
	found := Match(parts[0], names)
	switch {
	case len(parts) > 2:
		return Entry{}, fault.New(fault.ErrUnknownTable, "table %q does not exist; a table is named as dataset or dataset.table", written)
	case len(found) == 0:
		return Entry{}, fault.New(fault.ErrUnknownTable, "table %q does not exist%s", written, s.hint(parts))
	case len(found) > 1:
		return Entry{}, ambiguous(parts[0], names, found)
	}
	entry := Entry{Name: names[found[0]], View: s.Views[names[found[0]]]}
	if entry.View == nil {
		entry.Dataset = s.Datasets[entry.Name]
	}
	if entry.View == nil && s.Latest != nil {
		var err error
		if entry.Dataset, err = s.Latest(ctx, entry.Dataset); err != nil {
			return Entry{}, err
		}
	}
	if len(parts) == 1 {
		return entry, nil
	}
	if entry.View != nil {
		return Entry{}, fault.New(fault.ErrUnknownTable, "table %q does not exist: %s is a view", written, entry.Name)
	}
	if entry.Dataset.Set != nil {
		entry.tableName = parts[1]
		return entry, nil
	}
	return entry.pick(parts[1])
}

// pick returns the entry of one of the dataset's tables.
func (e Entry) pick(table string) (Entry, error) {
	names := tableNames(e.Dataset)
	switch found := Match(table, names); len(found) {
	case 0:
		return Entry{}, fault.New(fault.ErrUnknownTable, "%s has no table %q%s", e.Name, table, suggest.HintOrList(table, "tables", names))
	case 1:
		e.Table = e.Dataset.Tables[found[0]]
		return e, nil
	default:
		return Entry{}, ambiguous(table, names, found)
	}
}

// hint ends the message about an unknown table.
func (s *Scope) hint(parts []string) string {
	written := strings.Join(parts, ".")
	if slices.Contains([]string{".zarr", ".nc", ".nc4", ".h5", ".zip", ".csv", ".parquet", ".arrow"}, path.Ext(written)) {
		return "; a path goes in single quotes: '" + written + "'"
	}
	names := s.Names()
	for _, name := range names {
		if dataset := s.Datasets[name]; dataset != nil && Match(written, tableNames(dataset)) != nil {
			return `; did you mean ` + name + "." + written + "?"
		}
	}
	return suggest.HintOrList(parts[0], "tables", names)
}

func tableNames(dataset *grid.Dataset) []string {
	names := make([]string, len(dataset.Tables))
	for i, table := range dataset.Tables {
		names[i] = table.Name
	}
	return names
}

func ambiguous(written string, names []string, found []int) error {
	return fault.New(fault.ErrQuery, "table %q is ambiguous: write %q or %q", written, names[found[0]], names[found[1]])
}
