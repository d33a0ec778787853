package source

import (
	"context"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"time"
)

// place is the Store of a location. It puts the files that it hands out under a watch.
type place struct {
	Store
	watch  *Watch
	listed bool // it is a file whose version is in the listing that found it

	anchor  atomic.Pointer[witness] // the first file that was found in it
	read    atomic.Int64            // on disk, the tick of the latest read
	doubted atomic.Bool             // on a server, a chunk may be of another version than the witnesses
	asOf    atomic.Int64            // by the server's clock, when the anchor was last seen; in seconds

	mu     sync.Mutex
	newest time.Time // on disk, when the youngest chunk that was read had been written
	gaps   []string  // on disk, the folders in which chunks were last found absent
	probed time.Time // when an absent chunk last had the anchor looked at
}

// watched is the part of a File that reports to a watch.
type watched struct {
	place  *place // nil if there is no watch
	chunks bool
}

func (w *watched) watching() *watched { return w }

type watchable interface{ watching() *watched }

// HoldsChunks says, before a file is read, that it is one of a store's many, and not
// metadata. It will not be looked at again to tell whether the store has changed.
func HoldsChunks(file File) {
	if f, ok := file.(watchable); ok {
		f.watching().chunks = true
	}
}

func (p *place) File(key string) File { return p.watched(p.Store.File(key)) }

func (p *place) watched(file File) File {
	if f, ok := file.(watchable); ok {
		f.watching().place = p
	}
	return file
}

func (p *place) List(ctx context.Context, folder string) ([]Entry, error) {
	entries, err := p.Store.List(ctx, folder)
	if err == nil {
		p.watch.add(&witness{name: joinKey(p.Name(), folder) + "/", seen: digestOf(entries), look: func(ctx context.Context) (identity, error) {
			entries, err := p.Store.List(ctx, folder)
			return digestOf(entries), err
		}})
	}
	return entries, err
}

// probe looks whether the store is still there, unless it has done so within some time. That stops
// a scan of a store that has gone early. It is Confirm that keeps such a scan from succeeding.
func (p *place) probe(ctx context.Context, within time.Duration) error {
	anchor := p.anchor.Load()
	p.mu.Lock()
	due := anchor != nil && time.Since(p.probed) >= within
	if due {
		p.probed = time.Now()
	}
	p.mu.Unlock()
	if !due {
		return nil
	}
	return anchor.verify(ctx)
}

func digestOf(entries []Entry) identity {
	sum := crc32.NewIEEE()
	for _, entry := range entries {
		_, _ = fmt.Fprintln(sum, entry.Name, entry.Folder, entry.version) // a hash never fails
	}
	return identity{size: int64(len(entries)), digest: sum.Sum32()}
}

// NewWatch puts the locations that Resolve has just returned under a new watch. Again resolves them anew.
func NewWatch(location string, locations []Location, again func(context.Context) ([]Location, error)) *Watch {
	now := time.Now()
	w := &Watch{remote: locations[0].Store.Remote(), opened: now, looked: now, turn: make(chan struct{}, 1), named: map[string]*witness{}}
	for i, l := range locations {
		p := &place{Store: l.Store, watch: w, listed: l.version != ""}
		locations[i].Store, locations[i].File, w.places = p, p.File(""), append(w.places, p)
	}
	w.witnesses = []*witness{{name: Redact(location), seen: digestOfAll(locations), look: func(ctx context.Context) (identity, error) {
		locations, err := again(ctx)
		return digestOfAll(locations), err
	}}}
	return w
}

func digestOfAll(locations []Location) identity {
	entries := make([]Entry, len(locations))
	for i, l := range locations {
		entries[i] = Entry{Name: l.Name, Folder: l.Kind == KindFolder, version: l.version}
	}
	return digestOf(entries)
}
