package engine

import (
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/engine/stored"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (x *execution) planInsert(s *ast.Insert) (a action, err error) {
	name := &ast.TableName{Pos: s.Pos, Parts: []string{s.Table}}
	entry, err := x.scope.Resolve(x.ctx, name)
	if err != nil {
		return a, err
	}
	table, ok := x.scope.Kept[entry.Name].(*stored.Table)
	if !ok {
		return a, fault.At(s.Offset(), fault.New(fault.ErrQuery, "%s is a %s, and only a table that CREATE TABLE made takes rows", entry.Name, kindOf(x.scope.Namespace, entry.Name)))
	}
	root, err := x.planRowsFor(table, s)
	if err != nil {
		return a, fault.At(s.Offset(), err)
	}
	var cells plan.Node
	if table.IsGrid() {
		if cells, err = x.planQuery(ast.SelectAll(name)); err != nil {
			return a, err
		}
	}
	rows, count := x.countOf()
	return action{rows: rows, effect: func() error { return x.insert(entry.Name, table, cells, root, count) }}, nil
}

// insert adds the rows of a plan to a table. A grid first becomes the rows of its cells.
func (x *execution) insert(name string, table *stored.Table, cells, root plan.Node, count *int64) (err error) {
	target, endWriting := table, table.BeginWriting()
	defer func() { endWriting(err != nil) }()
	if cells != nil {
		target = x.newTable(name, table.Fields())
		defer target.LetGo()
		blocks, err := target.Write(x.ctx, cells, x.state)
		if err != nil {
			return err
		}
		target = target.With(blocks)
	}
	blocks, err := target.Write(x.ctx, root, x.state)
	if err != nil {
		return err
	}
	*count = stored.Rows(blocks)
	return x.commit(func(names catalog.Namespace) error {
		latest, ok := names.Kept[name].(*stored.Table)
		if !ok || !latest.Shares(table) {
			return fault.New(fault.ErrQuery, "the table %s was dropped or replaced meanwhile, so no rows were added", name)
		}
		if cells != nil {
			latest = target
		}
		latest = latest.With(blocks)
		names.Datasets[name], names.Kept[name] = latest.Dataset, latest
		return nil
	})
}

// planRowsFor plans INSERT's query, with the table's columns and types.
func (x *execution) planRowsFor(table *stored.Table, s *ast.Insert) (plan.Node, error) {
	fields := table.Fields()
	targets, err := targetsOf(fields, s.Columns)
	if err != nil {
		return nil, err
	}
	query := s.Query
	if values, ok := query.Body.(*ast.Values); ok && !s.ByName && len(values.Rows[0]) == len(targets) {
		query = new(*query)
		query.Body = x.typedValues(values, table, targets)
	}
	root, err := x.planQuery(query)
	if err != nil {
		return nil, err
	}
	given := root.Columns()
	if s.ByName {
		if targets, err = targetsOf(fields, namesOf(plan.FieldsOf(given))); err != nil {
			return nil, err
		}
	}
	if len(given) != len(targets) {
		return nil, fault.New(fault.ErrQuery, "INSERT fills %d columns, but is given %d", len(targets), len(given))
	}
	rows := &plan.Project{Unary: plan.Unary{Input: root}}
	for c, field := range fields {
		var value plan.Expr = &plan.Const{Value: types.NullOf(field.Type)}
		if i := slices.Index(targets, c); i >= 0 {
			if value, err = assigned(given[i], table, c); err != nil {
				return nil, fmt.Errorf("in column %s: %w", field.Name, err)
			}
		}
		rows.Items = append(rows.Items, plan.Named{Column: &plan.Column{Name: field.Name, Type: field.Type}, Expr: value})
	}
	return rows, nil
}

func namesOf(fields []types.Field) (names []string) {
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return names
}

// targetsOf returns the positions of some columns, or of all if none is named.
func targetsOf(fields []types.Field, columns []string) (targets []int, err error) {
	names := namesOf(fields)
	if columns == nil {
		columns = names
	}
	for _, column := range columns {
		switch found := catalog.Match(column, names); {
		case len(found) != 1:
			return nil, fault.New(fault.ErrQuery, "the table has no column %q%s", column, suggest.HintOrList(column, "columns", names))
		case slices.Contains(targets, found[0]):
			return nil, fault.New(fault.ErrQuery, "the column %q is given twice", column)
		default:
			targets = append(targets, found[0])
		}
	}
	return targets, nil
}

// typedValues converts each cell to its column's type, rather than to the type of the cells above it.
// Times stay as they are written, since it is the column that knows their calendar.
func (x *execution) typedValues(values *ast.Values, table *stored.Table, targets []int) *ast.Values {
	typed := &ast.Values{Pos: values.Pos}
	for _, row := range values.Rows {
		row = slices.Clone(row)
		for i, c := range targets {
			x.scope.StandIns.Learn(row[i], table.Fields()[c].Type)
			if to := typeOf(table, c); !types.Of(to.Kind).IsInstant() && to.Kind != types.Months {
				row[i] = &ast.Cast{Pos: ast.Pos(row[i].Offset()), Expr: row[i], To: to}
			}
		}
		typed.Rows = append(typed.Rows, row)
	}
	return typed
}

func typeOf(table *stored.Table, column int) ast.Type {
	if table.Declared != nil {
		return table.Declared[column]
	}
	return ast.Type{Kind: table.Fields()[column].Type.Kind}
}

// assigned converts a value for a column.
func assigned(value plan.Expr, table *stored.Table, column int) (cast plan.Expr, err error) {
	to := table.Fields()[column].Type
	if declared := typeOf(table, column); declared.Precision > 0 {
		cast, err = function.CastAs(value, declared, false)
	} else {
		cast, err = function.Cast(value, to, false)
	}
	// A cast leaves a time in its calendar, and an interval in months.
	switch from := value.ResultType(); {
	case err != nil || cast.ResultType() == to:
		return cast, err
	case from.Kind == types.Months:
		return nil, fault.New(fault.ErrUnsupported, "an interval in months cannot go in a column of fixed intervals")
	default:
		return nil, fault.New(fault.ErrQuery, "a %s cannot go in a column of %s; cast it to VARCHAR to keep its label", from, to)
	}
}
