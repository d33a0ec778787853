// Package sqldriver makes Ravel a driver for [database/sql], under the name "ravel".
//
//	db, err := sql.Open("ravel", "table.air=air.zarr")
//
// The data source name is a URL query, as [net/url.Values.Encode] writes it. It may be empty.
//
//	table.NAME=SOURCE         registers a path, a glob or a URL
//	option.NAME.OPTION=VALUE  sets an option of that source, as ravel.WithSetting does
//	threads=N                 ravel.Options.Threads
//	memory_limit=SIZE         ravel.Options.MemoryLimit, such as 256MB
//	temp_dir=FOLDER           ravel.Options.TempDir
//	allow_paths=true          lets SQL read and write any path or URL; off by default
//
// [NewConnector] uses an engine of the program's own instead. Either way, all the
// connections of a [sql.DB] share one engine, and so its views and its limits.
//
// Parameters are ?, $1 and, with [sql.Named], $name. Values scan as bool, int64,
// uint64, float32, float64, string, []byte, [time.Time] in UTC and [time.Duration].
// A time in a calendar with days that Go's lacks, such as 360_day, is a string, as
// is an interval of months. Each statement of a query that has columns is a result
// set, and a statement runs only when the result set before it has been left.
//
// Prepare checks a single statement against the tables as they are, and of several, only the syntax.
// A transaction must be read-only. It refuses every change, and each of its statements
// sees the tables as they are when that statement begins, as under READ COMMITTED.
package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/ravelsql/ravel"
)

func init() { sql.Register("ravel", ravelDriver{}) }

type ravelDriver struct{}

// OpenConnector is what sql.Open calls. The sources are opened by the first connection.
func (ravelDriver) OpenConnector(dsn string) (driver.Connector, error) { return newDSNConnector(dsn) }

// Open returns a connection with an engine of its own, for libraries that wrap drivers.
func (ravelDriver) Open(dsn string) (driver.Conn, error) {
	c, err := newDSNConnector(dsn)
	if err != nil {
		return nil, err
	}
	if err := c.register(context.Background()); err != nil {
		_ = c.Close() // the first error is the one to report
		return nil, err
	}
	return &conn{engine: c.engine, ownsEngine: true}, nil
}

// NewConnector returns a connector to an engine, for [sql.OpenDB]. Closing the database leaves the engine open.
func NewConnector(engine *ravel.Engine) driver.Connector { return connector{engine} }

type connector struct{ engine *ravel.Engine }

func (c connector) Connect(context.Context) (driver.Conn, error) { return &conn{engine: c.engine}, nil }

func (connector) Driver() driver.Driver { return ravelDriver{} }
