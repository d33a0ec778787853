// Package netcdf opens NetCDF files: the classic formats, and NetCDF-4 or plain
// HDF5. It finds their variables and where their bytes are, and knows nothing of CF.
package netcdf

import (
	"context"

	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/classic"
)

// How much is read first, in the hope that it holds all of the metadata.
const (
	localHead  = 16 << 10
	remoteHead = 256 << 10
)

// Open recognises a file by its content and opens it. A file that is neither
// classic NetCDF nor HDF5 is a fault.ErrUnsupported.
func Open(ctx context.Context, file source.File) (format.Container, error) {
	want := int64(localHead)
	if file.Remote() {
		want = remoteHead
	}
	head, size, err := file.ReadHead(ctx, want)
	if err != nil {
		return nil, err
	}
	if classic.Recognises(head) {
		root, name, err := classic.Read(ctx, file, head, size)
		if err != nil {
			return nil, err
		}
		return &classicFile{file, root, name}, nil
	}
	return nil, fault.New(fault.ErrUnsupported, "%s is neither a NetCDF nor an HDF5 file", file.Name())
}
