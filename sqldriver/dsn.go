package sqldriver

import (
	"context"
	"database/sql/driver"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// dsnConnector owns the engine that a data source name describes.
type dsnConnector struct {
	connector
	registering *semaphore.Weighted // a lock that a context can give up on
	pending     []source
}

type source struct {
	name, location string
	settings       []ravel.SourceOption
}

func newDSNConnector(dsn string) (*dsnConnector, error) {
	values, err := url.ParseQuery(dsn)
	if err != nil {
		return nil, fault.New(fault.ErrQuery, "the data source name is not a URL query such as table.air=air.zarr: %w", err)
	}
	var options ravel.Options
	c := &dsnConnector{registering: semaphore.NewWeighted(1)}
	// In reverse order, tables come before their options.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(values))) {
		if len(values[key]) > 1 {
			return nil, fault.New(fault.ErrQuery, "the data source name has %s twice", key)
		}
		switch kind, name, _ := strings.Cut(key, "."); {
		case kind == "table" && name != "":
			c.pending = append(c.pending, source{name: name, location: values.Get(key)})
		case kind == "option":
			err = c.addSetting(name, values.Get(key))
		default:
			err = setOption(&options, key, values.Get(key))
		}
		if err != nil {
			return nil, err
		}
	}
	c.engine = ravel.New(options)
	return c, nil
}

func (c *dsnConnector) addSetting(key, value string) error {
	dot := strings.LastIndexByte(key, '.')
	i := slices.IndexFunc(c.pending, func(s source) bool { return dot >= 0 && s.name == key[:dot] })
	if i < 0 {
		return fault.New(fault.ErrQuery, "option.%s names no table of the data source name; write option.TABLE.OPTION", key)
	}
	c.pending[i].settings = append(c.pending[i].settings, ravel.WithSetting(key[dot+1:], value))
	return nil
}

func setOption(options *ravel.Options, key, value string) (err error) {
	valid := true
	switch key {
	case "threads":
		options.Threads, err = strconv.Atoi(value)
		valid = options.Threads > 0
	case "memory_limit":
		options.MemoryLimit, valid = budget.ParseBytes(value)
	case "temp_dir":
		options.TempDir = value
	case "allow_paths":
		options.AllowPaths, err = strconv.ParseBool(value)
	default:
		// The key is not shown: it may be a URL with a password, given in place of table.NAME=URL.
		return fault.New(fault.ErrQuery,
			"the data source name has an unknown key; use table.NAME=SOURCE, option.NAME.OPTION, threads, memory_limit, temp_dir or allow_paths")
	}
	if err != nil || !valid {
		return fault.New(fault.ErrQuery, "%s cannot be %q in the data source name", key, value)
	}
	return nil
}

func (c *dsnConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if err := c.register(ctx); err != nil {
		return nil, err
	}
	return c.connector.Connect(ctx)
}

// register opens the sources that are not yet open, so that one which failed is tried again.
func (c *dsnConnector) register(ctx context.Context) error {
	if err := c.registering.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.registering.Release(1)
	for ; len(c.pending) > 0; c.pending = c.pending[1:] {
		s := c.pending[0]
		if err := c.engine.Register(ctx, s.name, s.location, s.settings...); err != nil {
			return err
		}
	}
	return nil
}

// Close is called by sql.DB.Close.
func (c *dsnConnector) Close() error { return c.engine.Close() }
