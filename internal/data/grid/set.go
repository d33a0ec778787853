package grid

import (
	"context"
	"errors"
)

// Set is the files of a source, which are opened when a query needs them. It is safe for concurrent use.
type Set interface {
	// Files returns a table with a row for each file, of what is known before
	// it is opened: the columns in its path, and filename.
	Files() *Dataset
	// Open returns the dataset in the files that a query needs. That of grids
	// is an outline, whose variables have no cells until its Arrange gives them some.
	Open(ctx context.Context, session Session, need Need) (*Dataset, error)
}

// Need is what a query needs of a Set. The zero value is all of it.
type Need struct {
	// Files selects among the rows of Set.Files.
	Files *Selection
	// Rows, if positive, is how many rows will do, whichever they are.
	Rows int64
	// Shapes asks for the lengths and the chunks of every table, to describe them.
	Shapes bool
}

// Arrange returns the grids whose rows, one after another, are those of a table of an outline. Files that
// tile make one. Each is a dataset of one table, with the named variables, the coordinates and what describes them.
type Arrange func(ctx context.Context, session Session, t *Table, named []*Variable) ([]*Dataset, error)

// ErrTooFewFiles says that a query's rows depend on files that its Need left out.
var ErrTooFewFiles = errors.New("the query needs more of the set's files")

// Varies is the Len of a dimension that differs between the grids of a table.
const Varies = -1

// CalendarColumn is the hidden column of a set whose files differ in their calendars, which
// names each row's own. Its attribute of the same name lists them all, with spaces between.
const CalendarColumn = "calendar"
