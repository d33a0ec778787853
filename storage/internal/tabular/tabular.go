// Package tabular opens plain tables: CSV, Parquet and Arrow files, and Arrow records.
//
// A table is a grid of one dimension, cut into blocks whose row counts are known
// once it is open. So it is scanned as any grid is: in parallel, and in bounded memory.
package tabular

import (
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/tabular/arrowipc"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// FromSet returns the one table in files that have the same columns.
func FromSet(set *part.Set) (*grid.Dataset, error) {
	dataset, err := join(set)
	if err != nil {
		return nil, err
	}
	addFilename(dataset, set)
	return dataset, nil
}

// FromRecords returns a table with a copy of all the reader's records.
func FromRecords(reader array.RecordReader) (*grid.Dataset, error) {
	records, err := arrowipc.Copy(reader)
	if err != nil {
		return nil, err
	}
	dataset, err := join(&part.Set{Format: "Arrow records", Parts: []*part.Part{records}})
	if err != nil {
		return nil, err
	}
	dataset.Source = records.Name
	return dataset, nil
}
