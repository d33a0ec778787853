package engine

import (
	"errors"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/engine/stored"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// A table is written while other statements run, and takes its name, or its new rows, only if that succeeds.

func (x *execution) planCreateTable(s *ast.CreateTable) (action, error) {
	done := action{rows: &plan.Values{}}
	if skip, err := vacate(x.scope.Clone(), s.Creation, ast.TableObject); skip || err != nil {
		return done, fault.At(s.Offset(), err)
	}
	fields, err := declaredFields(s)
	if err != nil {
		return done, fault.At(s.Offset(), err)
	}
	// As a subquery, it has its new names, and no name twice.
	query := ast.SelectAll(&ast.Derived{Pos: s.Pos, Query: s.Query, Alias: ast.Alias{Name: s.Name, Columns: s.Columns}})
	var root plan.Node
	if s.Query != nil {
		if root, err = x.planContents(query); err != nil {
			return done, err
		}
		fields = plan.FieldsOf(root.Columns())
	}
	done.effect = func() (err error) {
		table := x.newTable(s.Name, fields)
		defer table.LetGo()
		if table.Declared = s.Types; root != nil {
			var filled *stored.Table
			if filled, err = x.fill(table, root, query); err != nil {
				return err
			}
			defer filled.LetGo()
			table = filled
		}
		return x.commit(func(names catalog.Namespace) error {
			skip, err := vacate(names, s.Creation, ast.TableObject)
			if !skip && err == nil {
				names.Datasets[s.Name], names.Kept[s.Name] = table.Dataset, table
			}
			return err
		})
	}
	return done, nil
}

func declaredFields(s *ast.CreateTable) (fields []types.Field, err error) {
	seen := map[string]bool{}
	for i, t := range s.Types {
		key := strings.ToLower(s.Columns[i])
		if seen[key] {
			return nil, fault.New(fault.ErrQuery, "the table has two columns named %q", s.Columns[i])
		}
		seen[key], fields = true, append(fields, types.Field{Name: s.Columns[i], Type: types.Of(t.Kind)})
	}
	return fields, nil
}

// planContents plans the query of a new table, in which a column of nothing but NULL is an INTEGER.
func (x *execution) planContents(query *ast.Query) (plan.Node, error) {
	root, err := x.planQuery(query)
	if err != nil || !slices.Contains(plan.TypesOf(root.Columns()), types.Of(types.Null)) {
		return root, err
	}
	typed := &plan.Project{Unary: plan.Unary{Input: root}}
	for _, column := range root.Columns() {
		item := plan.Named{Column: column, Expr: column}
		if integer := types.Of(types.Int32); column.Type.Kind == types.Null {
			item = plan.Named{Column: &plan.Column{Name: column.Name, Type: integer}, Expr: &plan.Const{Value: types.NullOf(integer)}}
		}
		typed.Items = append(typed.Items, item)
	}
	return typed, nil
}

func (x *execution) newTable(name string, fields []types.Field) *stored.Table {
	return stored.New(name, fields, x.tableMemory, x.quota, x.options.TempDir)
}

// fill returns a table like an empty one, with the result of a query. The caller holds it.
// If what looked like a grid is none, the query runs a second time.
func (x *execution) fill(empty *stored.Table, root plan.Node, query *ast.Query) (_ *stored.Table, err error) {
	if layout := gridding.ExactLayout(x.ctx, x.state.Session, root); layout != nil {
		attempt := x.newTable(empty.Dataset.Source, empty.Fields())
		filled, err := attempt.Fill(x.ctx, layout, x.state)
		if err == nil {
			return filled, nil
		}
		if attempt.LetGo(); !errors.Is(err, stored.ErrNotAGrid) {
			return nil, err
		}
		if root, err = x.planContents(query); err != nil {
			return nil, err
		}
	}
	blocks, err := empty.Write(x.ctx, root, x.state)
	if err != nil {
		return nil, err
	}
	empty.Hold()
	return empty.With(blocks), nil
}

// commit edits the names, unless a source changed while the statement read it.
func (x *execution) commit(edit func(catalog.Namespace) error) error {
	if err := x.confirm(); err != nil {
		return err
	}
	return fault.At(x.node.Offset(), x.names.change(edit))
}
