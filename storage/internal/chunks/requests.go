package chunks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

const (
	// mergeGap is the widest gap between two ranges that costs less than a request of its own.
	mergeGap = 64 << 10
	// mergeBytes bounds a merged request, so that a long stretch still comes over several connections.
	mergeBytes = 4 << 20
)

// fetchAll locates chunks side by side, then fetches them side by side. It makes every one ready.
func (f *fetcher) fetchAll(ctx context.Context, fetches []*fetch) {
	var running sync.WaitGroup
	for _, ft := range fetches {
		f.request(ctx, &running, []*fetch{ft}, func() error { return f.locate(ctx, ft) })
	}
	running.Wait()
	for _, group := range mergeRanges(fetches) {
		f.request(ctx, &running, group, func() error { return f.readRanges(ctx, group) })
	}
	running.Wait()
}

// request runs a step for some fetches as one of the requests in flight. It makes
// ready those that the step fails, or leaves with nothing more to read.
func (f *fetcher) request(ctx context.Context, running *sync.WaitGroup, fetches []*fetch, step func() error) {
	finish := func(err error) {
		for _, ft := range fetches {
			if err != nil {
				ft.chunk, ft.err = format.Chunk{}, err
			}
			if !ft.pending() {
				close(ft.ready)
			}
		}
	}
	if err := f.requests.Acquire(ctx, 1); err != nil {
		finish(err)
		return
	}
	running.Go(func() {
		err := context.Canceled
		defer f.requests.Release(1)
		defer func() { finish(err) }()
		defer fault.Contain(&err)
		if f.wanted(fetches) {
			err = step()
		}
	})
}

// pending reports whether the chunk has been located in a file, and not yet read.
func (ft *fetch) pending() bool { return ft.chunk.File != nil && !ft.chunk.Absent }

// locate is find, unless another statement has fetched the chunk or is doing so.
func (f *fetcher) locate(ctx context.Context, ft *fetch) error {
	kept, found := ft.id.array.origin.Fetched, false
	if kept == nil {
		return f.find(ctx, ft)
	}
	chunk, err := kept.Get(ctx, ft.id, func(h *cache.Handle[format.Chunk]) error {
		err := f.find(ctx, ft)
		if h.Value, found = ft.chunk, true; err != nil || ft.pending() || !f.mayKeep(ft.chunk) {
			h.Forget()
			return err
		}
		if h.Keep(int64(cap(ft.chunk.Inline))); ft.chunk.Absent {
			h.Fleeting() // it may be written at any time, with no change to the metadata
		}
		return nil
	})
	if ft.chunk = chunk; found || err != nil || ft.pending() {
		return err
	}
	f.mayKeep(chunk) // or each run of a large scan would add another allowance
	return f.resize(ft, max(int64(cap(chunk.Inline)), leastEstimate))
}

// find locates a chunk, and fetches it if it is a file of its own.
func (f *fetcher) find(ctx context.Context, ft *fetch) (err error) {
	if ft.chunk, err = ft.id.array.locator.Locate(ctx, ft.id.index(nil)); err != nil {
		return err
	}
	limit := min(limits.ChunkBytes, f.memory.Total())
	switch {
	case ft.chunk.Return != nil:
		ft.uncounted.Store(ft.chunk.Length)
		f.borrow(ft)
		return f.resize(ft, max(ft.chunk.Length, leastEstimate))
	case !ft.pending():
		ft.chunk.Length = int64(len(ft.chunk.Inline))
		start, end := ft.id.part.of(ft.chunk.Length)
		ft.chunk.Inline = ft.chunk.Inline[start:end]
		return f.resize(ft, leastEstimate)
	case ft.chunk.Length > limits.ChunkBytes:
		return fault.New(fault.ErrLimit, "a stored chunk of %d bytes is over the limit of %d", ft.chunk.Length, int64(limits.ChunkBytes))
	case ft.chunk.Length != format.WholeFile:
		return nil
	}
	source.HoldsChunks(ft.chunk.File)
	data, err := ft.readOwnFile(ctx, limit)
	if errors.Is(err, fault.ErrNotFound) {
		ft.chunk.Absent = true
	} else if err != nil {
		return err
	}
	ft.arrived(data, int64(len(data)))
	return f.resize(ft, max(int64(cap(data)), leastEstimate))
}

// readOwnFile reads a chunk that is a file of its own, or the part of it that is wanted.
func (ft *fetch) readOwnFile(ctx context.Context, limit int64) (data []byte, err error) {
	file, part := ft.chunk.File, ft.id.part
	if part.isWhole() {
		return file.ReadAll(ctx, nil, limit)
	}
	data = make([]byte, part.end-part.start)
	if err = file.ReadAt(ctx, data, part.start); err != nil {
		return nil, err
	}
	ft.chunk.Length, err = file.Size(ctx)
	return data, err
}

func (ft *fetch) arrived(data []byte, cost int64) {
	ft.chunk.File, ft.chunk.Inline = nil, data
	ft.uncounted.Store(cost)
}

// start and end bound the bytes to fetch, in their file.
func (ft *fetch) start() int64 {
	start, _ := ft.id.part.of(ft.chunk.Length)
	return ft.chunk.Offset + start
}

func (ft *fetch) end() int64 {
	_, end := ft.id.part.of(ft.chunk.Length)
	return ft.chunk.Offset + end
}

// mergeRanges groups the pending fetches that one request should serve, each group in order of offset.
func mergeRanges(fetches []*fetch) (groups [][]*fetch) {
	var files []source.File
	inFile := map[source.File][]*fetch{}
	for _, ft := range fetches {
		if file := ft.chunk.File; ft.pending() {
			if inFile[file] == nil {
				files = append(files, file)
			}
			inFile[file] = append(inFile[file], ft)
		}
	}
	for _, file := range files {
		rest := inFile[file]
		slices.SortFunc(rest, func(a, b *fetch) int { return cmp.Compare(a.start(), b.start()) })
		for len(rest) > 0 {
			n, start, end := 1, rest[0].start(), rest[0].end()
			for ; n < len(rest) && rest[n].start()-end <= mergeGap && rest[n].end()-start <= mergeBytes; n++ {
				end = max(end, rest[n].end())
			}
			groups, rest = append(groups, rest[:n]), rest[n:]
		}
	}
	return groups
}

// readRanges fetches a group with one request. Each chunk pays for the bytes since the last one's end.
func (f *fetcher) readRanges(ctx context.Context, group []*fetch) error {
	start := group[0].start()
	end, costs := start, make([]int64, len(group))
	for i, ft := range group {
		costs[i] = max(0, ft.end()-end)
		end += costs[i]
		if err := f.resize(ft, max(costs[i], leastEstimate)); err != nil {
			return err
		}
	}
	data := make([]byte, end-start)
	if err := group[0].chunk.File.ReadAt(ctx, data, start); err != nil {
		return err
	}
	for i, ft := range group {
		ft.arrived(slices.Clip(data[ft.start()-start:ft.end()-start]), costs[i])
		f.keepRange(ft, len(group) == 1)
	}
	return nil
}
