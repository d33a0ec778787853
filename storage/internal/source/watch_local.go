package source

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const (
	// clockTick is the most that file systems which date files finely let a date lag.
	clockTick = 10 * time.Millisecond
	// keptGaps is how many folders with absent chunks are remembered.
	keptGaps = 16
)

// saw tells the watch how opening the file turned out, which is an error if its source has changed.
func (f *pooledFile) saw(ctx context.Context, id identity) (err error) {
	defer fault.Contain(&err) // so that the caller closes the file
	p := f.place
	if p == nil {
		return nil
	}
	if f.touch(); f.chunks {
		return p.sawChunk(ctx, f, id)
	}
	if id.undated() {
		if id, err = f.look(ctx); err != nil {
			return err
		}
	}
	// A second write in the same tick would leave the date as it is, so what is read must come after that tick.
	if age := time.Since(id.written()); age >= 0 && age < clockTick {
		time.Sleep(clockTick - age)
	}
	if !p.watch.add(&witness{name: f.name, place: p, seen: id, look: f.look}) {
		return Changed(f.name)
	}
	return nil
}

func (f *pooledFile) touch() {
	if p := f.place; p != nil && p.read.Load() != p.watch.ticks.Load() {
		p.read.Store(p.watch.ticks.Load())
	}
}

func (f *pooledFile) look(context.Context) (identity, error) {
	id, err := f.opener.stat(f.path)
	if err != nil {
		return id, localError(f.name, err)
	}
	return id, nil
}

// sawChunk notes a chunk's date. An absent one is fill only if its store is still there.
func (p *place) sawChunk(ctx context.Context, f *pooledFile, id identity) error {
	if id == absent {
		if err := p.probe(ctx, clockTick); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if id != absent {
		if written := id.written(); written.After(p.newest) && written.Before(time.Now()) {
			p.newest = written
		}
	} else if folder := filepath.Dir(f.path); f.opener == (disk{}) && !slices.Contains(p.gaps, folder) {
		p.gaps = append(p.gaps[max(0, len(p.gaps)+1-keptGaps):], folder)
	}
	return nil
}

// checkChunks fails if a chunk that was read has been written since some time, or one that was absent
// may have been removed. The metadata would not show that yet if the store is still being written or deleted.
func (p *place) checkChunks(since time.Time) error {
	p.mu.Lock()
	newest, gaps := p.newest, slices.Clone(p.gaps)
	p.mu.Unlock()
	for _, folder := range gaps {
		id, err := disk{}.stat(folder)
		for isAbsence(err) && filepath.Dir(folder) != folder {
			folder = filepath.Dir(folder)
			id, err = disk{}.stat(folder)
		}
		if err != nil {
			return localError(p.Name(), err)
		}
		if written := id.written(); written.After(newest) && written.Before(time.Now()) {
			newest = written
		}
	}
	if newest.After(since) {
		return Changed(p.Name())
	}
	return nil
}
