package grid

import "context"

// Live is a source that may change, and so has one Dataset after another. It is safe for concurrent use.
type Live interface {
	// Use begins a statement's reading of the source as it is now, which is opened again if it has changed.
	Use(ctx context.Context) (Use, error)
	// Close frees the latest version, once its statements have ended.
	Close()
}

// Use is one statement's reading of one version of a source. It belongs to one goroutine.
type Use interface {
	Dataset() *Dataset
	// Confirm fails, saying that the source changed, unless all that has been read is of this version.
	Confirm(ctx context.Context) error
	// End ends the use. It returns the statement's failure, or in its place the change that explains it.
	End(ctx context.Context, failure error) error
}
