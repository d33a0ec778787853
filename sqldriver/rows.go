package sqldriver

import (
	"database/sql/driver"
	"io"
	"iter"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel"
)

// rows are the result sets of a script.
type rows struct {
	pull func() (*ravel.Result, error, bool)
	stop func()

	fields  []arrow.Field
	result  *ravel.Result // nil when there is none, or the script has moved past it
	columns []column      // of the current record
	at, end int

	// The outcome of looking for the next result set, until NextResultSet takes it.
	peeked  bool
	next    *ravel.Result
	nextErr error
}

var _ interface {
	driver.RowsNextResultSet
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypeScanType
	driver.RowsColumnTypeNullable
} = (*rows)(nil)

func newRows(script iter.Seq2[*ravel.Result, error]) (driver.Rows, error) {
	r := new(rows)
	if r.pull, r.stop = iter.Pull2(script); r.HasNextResultSet() {
		if err := r.NextResultSet(); err != nil {
			r.stop()
			return nil, err
		}
	}
	return r, nil
}

func (r *rows) Next(dest []driver.Value) (err error) {
	for r.at == r.end {
		if r.result == nil || !r.result.Next() {
			return r.endOfSet()
		}
		record := r.result.RecordBatch()
		r.columns, r.at, r.end = r.columns[:0], 0, int(record.NumRows())
		for _, array := range record.Columns() {
			r.columns = append(r.columns, newColumn(array))
		}
	}
	for i, column := range r.columns {
		if dest[i], err = column(r.at); err != nil {
			return err
		}
	}
	r.at++
	return nil
}

// endOfSet reports the failure of this statement, or else of the next, which a caller who expects one result set would never see.
func (r *rows) endOfSet() error {
	if r.result != nil && r.result.Err() != nil {
		return r.result.Err()
	}
	if r.HasNextResultSet() && r.nextErr != nil {
		return r.nextErr
	}
	return io.EOF
}

// HasNextResultSet leaves the current result, and runs statements until one has columns.
func (r *rows) HasNextResultSet() bool {
	for !r.peeked {
		r.result, r.at, r.end = nil, 0, 0
		r.next, r.nextErr, _ = r.pull()
		if r.next != nil && r.next.Schema().NumFields() == 0 {
			r.next, r.nextErr = nil, drain(r.next)
			r.peeked = r.nextErr != nil
		} else {
			r.peeked = true
		}
	}
	return r.next != nil || r.nextErr != nil
}

func (r *rows) NextResultSet() error {
	switch {
	case !r.HasNextResultSet():
		return io.EOF
	case r.nextErr != nil:
		return r.nextErr
	}
	r.result, r.fields, r.peeked = r.next, r.next.Schema().Fields(), false
	return nil
}

func (r *rows) Close() error {
	r.stop()
	return nil
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.fields))
	for i, field := range r.fields {
		names[i] = field.Name
	}
	return names
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string  { return typeName(r.fields[i].Type) }
func (r *rows) ColumnTypeScanType(i int) reflect.Type    { return scanType(r.fields[i].Type) }
func (*rows) ColumnTypeNullable(int) (nullable, ok bool) { return true, true }
