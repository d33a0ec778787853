// Package storage opens Zarr stores, NetCDF files, plain tables, sets of them and Go
// slices as datasets, decoded by the CF conventions, and reads their variables for queries.
//
// It is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package storage

import (
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/tabular"
)

// NewSession returns the reading state of a statement, whose memory it charges for its large buffers.
func (o *Opener) NewSession(state *statement.State) grid.Session {
	keep := min(chunks.FetchedBytes, state.Memory.Share(budget.Cache)) / 2
	if state.Knobs.OneShot {
		keep = 0
	}
	session := chunks.NewSessionIn(o.cache, state.Memory, keep)
	session.Meter, session.DecodeFault = state.Meter, state.Knobs.DecodeFault
	session.Off = state.Off
	return session
}

// FromRecords returns a table with a copy of all the reader's records. It does not release the reader.
func FromRecords(reader array.RecordReader) (*grid.Dataset, error) {
	return tabular.FromRecords(reader)
}
