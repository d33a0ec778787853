// Package stored holds the tables that CREATE TABLE makes, as datasets: a grid, or else rows.
// Their cells are on a shelf, and so in memory up to a share of the engine's limit, and in a temporary file beyond it.
package stored

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Table is one version of a table, which never changes. INSERT makes another, which shares its cells.
type Table struct {
	*store
	Dataset *grid.Dataset
	// Declared holds the types that CREATE TABLE listed, or is nil.
	Declared []ast.Type

	isGrid bool
	fields []types.Field
	blocks []Block
}

// New returns a table that has no rows, and which the caller holds. Memory is the account of all the engine's tables,
// and quota that of the session's.
func New(name string, fields []types.Field, memory, quota *budget.Budget, tempDir string) *Table {
	t := &Table{store: &store{quota: quota.Child()}, Dataset: &grid.Dataset{Source: name}, fields: fields}
	t.shelf = scratch.NewTableShelf(scratch.Disk{Dir: tempDir, Written: &t.spilled}, memory)
	t.Hold()
	return t.With(nil)
}

// Fields returns the columns.
func (t *Table) Fields() []types.Field { return t.fields }

// IsGrid reports whether the table is a grid, to which no rows can be added.
func (t *Table) IsGrid() bool { return t.isGrid }

// Shares reports whether two tables are versions of one.
func (t *Table) Shares(other *Table) bool { return t.store == other.store }

// feed prepares workers for a plan whose result goes to the table. The caller calls done when they have ended.
func (t *Table) feed(ctx context.Context, root plan.Node, state *statement.State, as string) (_ *exec.Workers, done func()) {
	workers, before := exec.Feed(ctx, root, state, "Keep", t.Dataset.Source+" as "+as), t.spilled.Load()
	return workers, func() { workers.Meter().Spilled.Add(t.spilled.Load() - before) }
}

// newDataset returns a dataset of one table.
func (t *Table) newDataset(table *grid.Table) *grid.Dataset {
	return &grid.Dataset{Source: t.Dataset.Source, Format: "table", Variables: slices.Clone(table.Columns), Tables: []*grid.Table{table}}
}

func (t *Table) newVariable(field types.Field, dims []*grid.Dim, edges []grid.Edges, chunks []chunk) *grid.Variable {
	return &grid.Variable{
		Name: field.Name, Type: field.Type, Attrs: field.Attrs, Dims: dims, Chunks: edges, Seekable: true,
		Cells: &cells{shelf: t.shelf, kind: field.Type, edges: edges, chunks: chunks},
	}
}
