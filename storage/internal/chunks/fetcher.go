package chunks

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const (
	requestsInFlight = 64
	// The window of bytes to read ahead starts small, and grows while readers have to wait.
	firstWindow, fetchBytes = 32 << 20, 256 << 20
	// leastPartitions read ahead whatever the window, so that large chunks keep a few workers busy.
	leastPartitions = 4
	// quickWindow is the window, for each core, of chunks that have no latency to hide.
	quickWindow = 4 << 20
	// leastEstimate bounds the number of tiny chunks that are held.
	leastEstimate = 4 << 10
)

// fetcher holds the stored bytes of remote chunks, from when somebody first
// asks for them until the last who did has released them.
type fetcher struct {
	memory   *budget.Budget
	capacity int64
	requests *semaphore.Weighted
	keepable atomic.Int64 // the bytes that may yet stay in the cache for later statements

	closed  context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu         sync.Mutex
	fetches    map[chunkID]*fetch
	parts      map[chunkID][]span // among the fetches, by their whole chunk
	strays     map[chunkID]int    // see strayParts
	held       int64
	window     int64
	throttled  bool          // the window has held a partition back
	partitions int           // that have read ahead, and not ended
	freed      chan struct{} // closed when held or partitions falls; nil while nobody waits
}

// fetch is a remote chunk on its way.
type fetch struct {
	id    chunkID
	ready chan struct{}

	chunk     format.Chunk // once ready, absent or inline
	err       error
	uncounted atomic.Int64 // bytes that no reader has been charged for yet

	// Under the fetcher's lock:
	users int
	size  int64  // an estimate, until the length is known
	late  bool   // it might have started sooner in a larger window
	loan  func() // the chunk's Return, until it has been called
}

func newFetcher(memory *budget.Budget) *fetcher {
	f := &fetcher{
		memory: memory, window: firstWindow, capacity: min(fetchBytes, memory.Share(budget.ReadAhead)),
		requests: semaphore.NewWeighted(requestsInFlight), fetches: map[chunkID]*fetch{},
		parts: map[chunkID][]span{}, strays: map[chunkID]int{},
	}
	f.closed, f.cancel = context.WithCancel(context.Background())
	return f
}

// estimate guesses a chunk's stored size, on the safe side.
func estimate(id chunkID) int64 {
	start, end := id.part.of(id.array.chunkBytes())
	return max(end-start, leastEstimate)
}

// readAhead starts a partition's fetches, once the earlier partitions have left room for them.
func (f *fetcher) readAhead(ctx context.Context, ids []chunkID) (done func(), err error) {
	for freed := f.admit(ids); freed != nil; freed = f.admit(ids) {
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	fetches := f.start(ctx, ids)
	return sync.OnceFunc(func() {
		f.release(fetches...)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.partitions--
		f.wake()
	}), nil
}

// admit counts a partition in and returns nil, or returns a channel on which to wait for room.
func (f *fetcher) admit(ids []chunkID) <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	var need int64
	for _, id := range ids {
		if f.fetches[id] == nil {
			need += estimate(id)
		}
	}
	window := f.window
	if !slices.ContainsFunc(ids, func(id chunkID) bool { return !id.array.quick }) {
		window = min(firstWindow, quickWindow*int64(runtime.GOMAXPROCS(0)))
	}
	fits := f.held+need <= f.capacity && (f.held+need <= window || f.partitions < leastPartitions)
	if fits || need == 0 || f.partitions == 0 || f.closed.Err() != nil {
		f.partitions++
		return nil
	}
	f.throttled = true
	if f.freed == nil {
		f.freed = make(chan struct{})
	}
	return f.freed
}

func (f *fetcher) wake() {
	if f.freed != nil {
		close(f.freed)
		f.freed = nil
	}
}

// start begins fetching those of the chunks that there is room for. The rest are left to demand.
func (f *fetcher) start(ctx context.Context, ids []chunkID) (fetches []*fetch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var fresh []*fetch
	var size int64
	for _, id := range ids {
		id, _ = f.covering(id)
		ft := f.fetches[id]
		if ft == nil {
			if len(fresh) > 0 && size+estimate(id) > f.capacity || !f.memory.TryReserve(estimate(id)) {
				continue
			}
			ft = f.add(id, estimate(id))
			fresh, size = append(fresh, ft), size+ft.size
		}
		ft.users++
		fetches = append(fetches, ft)
	}
	f.launch(ctx, fresh)
	return fetches
}

// demand returns the fetch of a chunk that a reader cannot do without.
func (f *fetcher) demand(ctx context.Context, id chunkID) (*fetch, error) {
	if ft := f.join(ctx, id, 0); ft != nil {
		return ft, nil
	}
	if err := f.memory.Reserve(estimate(id), id.array.reason()); err != nil {
		return nil, err
	}
	return f.join(ctx, id, estimate(id)), nil
}

// join makes the caller a user of a chunk's fetch. If there is none, it starts one
// with the bytes that the caller has reserved, or without any returns nil.
func (f *fetcher) join(ctx context.Context, id chunkID, reserved int64) *fetch {
	f.mu.Lock()
	defer f.mu.Unlock()
	ft := f.fetches[id]
	switch {
	case ft != nil:
		f.memory.Release(reserved)
		f.widenFor(ft)
	case reserved == 0:
		return nil
	default:
		ft = f.add(id, reserved)
		f.launch(ctx, []*fetch{ft})
	}
	ft.users++
	return ft
}

// widenFor grows the window if a reader will have to wait for a fetch that it held back.
func (f *fetcher) widenFor(ft *fetch) {
	select {
	case <-ft.ready:
	default:
		if ft.late {
			ft.late, f.window = false, min(f.window+f.window/4, fetchBytes)
			f.wake()
		}
	}
}

func (f *fetcher) add(id chunkID, size int64) *fetch {
	ft := &fetch{id: id, ready: make(chan struct{}), size: size, late: f.throttled}
	f.fetches[id], f.held = ft, f.held+size
	if !id.part.isWhole() {
		f.parts[id.whole()] = append(f.parts[id.whole()], id.part)
	}
	return ft
}

// launch fetches in the background. Others may come to share the fetches, so
// they keep ctx's values, but end only with the session.
func (f *fetcher) launch(ctx context.Context, fetches []*fetch) {
	if len(fetches) == 0 {
		return
	}
	f.running.Go(func() {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(f.closed, cancel)()
		f.fetchAll(ctx, fetches)
	})
}

// resize corrects what a fetch is charged. It fails if the budget cannot bear that.
func (f *fetcher) resize(ft *fetch, size int64) error {
	f.mu.Lock()
	more := size - ft.size
	if more <= 0 {
		f.shrink(ft, size)
	}
	wanted := ft.users > 0
	if f.mu.Unlock(); more <= 0 || !wanted {
		return nil
	}
	if err := f.memory.Reserve(more, ft.id.array.reason()); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.held, ft.size = f.held+more, ft.size+more; ft.users == 0 {
		f.shrink(ft, 0)
	}
	return nil
}

// shrink lowers what a fetch is charged. The caller holds the lock.
func (f *fetcher) shrink(ft *fetch, size int64) {
	f.memory.Release(ft.size - size)
	f.held, ft.size = f.held+size-ft.size, size
	f.wake()
}

// wanted reports whether anybody still waits for one of the fetches.
func (f *fetcher) wanted(fetches []*fetch) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, ft := range fetches {
		if ft.users > 0 {
			return true
		}
	}
	return false
}

// borrow has lent cells go back with a fetch's last user, who may have gone already.
func (f *fetcher) borrow(ft *fetch) {
	f.mu.Lock()
	ft.loan = ft.chunk.Return
	f.mu.Unlock()
	f.repay(ft)
}

// repay returns the lent cells of fetches that nobody uses. It calls a program's code, and so without the lock.
func (f *fetcher) repay(fetches ...*fetch) {
	var loans []func()
	f.mu.Lock()
	for _, ft := range fetches {
		if ft.users == 0 && ft.loan != nil {
			loans, ft.loan = append(loans, ft.loan), nil
		}
	}
	f.mu.Unlock()
	for _, giveBack := range loans {
		giveBack()
	}
}

func (f *fetcher) release(fetches ...*fetch) {
	defer f.repay(fetches...)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, ft := range fetches {
		if ft.users--; ft.users == 0 {
			delete(f.fetches, ft.id)
			f.forgetPart(ft.id)
			f.shrink(ft, 0)
		}
	}
}

// close ends the requests, and gives back the memory of fetches that were never released.
func (f *fetcher) close() {
	f.cancel()
	f.running.Wait()
	f.mu.Lock()
	left := slices.Collect(maps.Values(f.fetches))
	for _, ft := range left {
		f.shrink(ft, 0)
		ft.users = 0
	}
	f.wake()
	f.mu.Unlock()
	f.repay(left...)
}
