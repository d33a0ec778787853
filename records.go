package ravel

import (
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/storage"
)

// RegisterRecords registers a copy of all the reader's records as a table, replacing whatever had that name.
func (e *Engine) RegisterRecords(name string, reader array.RecordReader) (err error) {
	defer publish(&err, "")
	defer fault.Contain(&err)
	dataset, err := storage.FromRecords(reader)
	if err != nil {
		return err
	}
	return e.addDataset(name, dataset)
}
