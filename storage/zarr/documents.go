package zarr

import (
	"context"
	"fmt"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// documents reads the metadata files of one folder, each at most once.
type documents struct {
	store  source.Store
	folder string
	start  func(key string) func() (jsondoc.Value, error)
	reads  map[string]func() (jsondoc.Value, error)
	close  func() // abandons the reads that were not needed
}

// documents asks a remote store for all the likely keys at once, so that they
// cost one round trip. From any other store it reads only what is asked for.
func (c *container) documents(ctx context.Context, folder string, likely ...string) *documents {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	d := &documents{store: c.store, folder: folder, reads: map[string]func() (jsondoc.Value, error){}}
	d.start = func(key string) func() (jsondoc.Value, error) {
		d.reads[key] = sync.OnceValues(func() (jsondoc.Value, error) { return d.read(ctx, key) })
		return d.reads[key]
	}
	d.close = func() {
		cancel()
		running.Wait()
	}
	if c.store.Remote() {
		for _, key := range likely {
			read := d.start(key)
			running.Go(func() { _, _ = read() }) // get collects the result
		}
	}
	return d
}

func (d *documents) get(key string) (jsondoc.Value, error) {
	if read := d.reads[key]; read != nil {
		return read()
	}
	return d.start(key)()
}

func (d *documents) read(ctx context.Context, key string) (doc jsondoc.Value, err error) {
	defer fault.Contain(&err)
	file := d.store.File(join(d.folder, key))
	defer file.Release()
	text, err := file.ReadAll(ctx, nil, limits.MetadataBytes)
	if err != nil || len(text) == 0 && key == v2AttrsKey {
		return doc, err
	}
	if doc, err = jsondoc.Parse(string(text)); err != nil {
		return doc, d.describe(key, err)
	}
	return doc, nil
}

// describe names the document that an error is about.
func (d *documents) describe(key string, err error) error {
	return fmt.Errorf("%s: %w", d.store.File(join(d.folder, key)).Name(), err)
}
