package storage

import (
	"context"

	"github.com/ravelsql/ravel/storage/internal/grow"
	"github.com/ravelsql/ravel/storage/zarr"
)

type (
	// GrowingStore is a group of a Zarr store whose arrays are being lengthened.
	GrowingStore = grow.Store
	// GrowingArray is one of its arrays.
	GrowingArray = grow.Array
	// GrowingWorkspace is one goroutine's memory for writing to them.
	GrowingWorkspace = grow.Workspace
)

// OpenToGrow opens a group of the Zarr store in a folder. It changes nothing there: new chunks go to files.
func OpenToGrow(ctx context.Context, folder, group string, files zarr.Files) (*GrowingStore, error) {
	return grow.Open(ctx, folder, group, files)
}
