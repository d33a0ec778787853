// Package ravel is an embeddable SQL engine for Zarr, NetCDF, GRIB and GeoTIFF.
// Each cell of a grid is a row, and results are Arrow records.
//
// Make an [Engine], register sources with it, and query them:
//
//	engine := ravel.New(ravel.Options{})
//	defer engine.Close()
//	if err := engine.Register(ctx, "air", "air.zarr"); err != nil { … }
//	result, err := engine.Query(ctx, "SELECT lat, AVG(air) FROM air WHERE time >= $1 GROUP BY lat", start)
//	if err != nil { … }
//	defer result.Release()
//	for result.Next() {
//		use(result.RecordBatch())
//	}
//	return result.Err()
package ravel

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/engine"
)

// Options configure an engine. The zero value is a good default.
type Options struct {
	// Threads is how many workers compute at once, over all queries. The default is GOMAXPROCS.
	Threads int
	// MemoryLimit is the bytes that operators and caches may hold, over all queries.
	// The default is half of the machine's or the container's memory.
	MemoryLimit int64
	// TempDir is where operators spill what does not fit, and where files that can
	// only be read whole are copied. The default is os.TempDir.
	TempDir string
	// AllowPaths lets SQL read and write any path or URL, as in FROM 'air.zarr'.
	// Without it, SQL reaches only what was registered.
	AllowPaths bool
	// Allocator provides the memory of result records. The default is Go's.
	Allocator memory.Allocator
}

// Engine runs queries on the sources that are registered with it.
// It is safe for concurrent use, and shares nothing with other engines.
type Engine struct{ core *engine.Engine }

// New returns an engine with no sources.
func New(options Options) *Engine {
	return &Engine{engine.New(engine.Options(options), publish)}
}

// Close cancels the queries that are running, closes files and connections,
// and waits for what cancelled queries have left to free.
func (e *Engine) Close() error {
	e.core.Close()
	return nil
}
