package chunks

import (
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// Session is a grid.Session.
type Session struct {
	doubts sync.Map // the first warning of a lost chunk, by *Array

	// Meter is charged for the time that axes take to load.
	Meter *meter.Query
	// DecodeFault is nil outside tests; see statement.Knobs.
	DecodeFault func()
	// Off is the fast paths that the statement does without.
	Off shortcut.Set

	forAxes  bool
	freeAxes *budget.Budget
	memory   *budget.Budget
	owner    *cache.Owner
	decoded  *cache.Space[cacheKey, decoded]
	fetcher  *fetcher

	// The most bytes of seekable chunks that one box puts in the cache,
	// and of shared chunks that one reader keeps between boxes.
	cacheShare, keptShare int64

	mu      sync.Mutex
	small   *Session // or nil
	tallies []*tally
	tallyOf map[*grid.Variable]*tally
}

// NewSession returns a session outside any engine, with a cache of its own in memory.
func NewSession(memory *budget.Budget) *Session { return NewSessionIn(cache.New(memory), memory, 0) }

// NewSessionIn returns a session that charges its large buffers and decoded chunks to memory.
// It leaves up to keep bytes of remote chunks in the cache, for later statements.
func NewSessionIn(shared *cache.Cache, memory *budget.Budget, keep int64) *Session {
	capacity, owner := min(decodedBytes, memory.Share(budget.Cache)), shared.OwnerIn(memory)
	s := &Session{
		Meter:      new(meter.Query),
		freeAxes:   budget.New(limits.AxisBytes),
		memory:     memory,
		owner:      owner,
		decoded:    cache.NewSpace[cacheKey, decoded](owner, cache.Room{Bytes: max(capacity, 1)}),
		fetcher:    newFetcher(memory),
		cacheShare: capacity / 4,
		keptShare:  memory.Share(budget.KeptChunks),
		tallyOf:    map[*grid.Variable]*tally{},
	}
	s.fetcher.keepable.Store(keep)
	return s
}

// NewReader implements grid.Session.
func (s *Session) NewReader(v *grid.Variable, access grid.Access, clock *meter.Clock) grid.Reader {
	if v.Unsupported != nil {
		return failedReader{v.Unsupported}
	}
	if cells, ok := v.Cells.(grid.Overlapping); ok && cells.Overlaps() {
		access = grid.Revisited
	}
	return &reader{session: s, cells: v.Cells, tally: s.tally(v), access: access, clock: clock}
}

func (s *Session) tally(v *grid.Variable) *tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tallyOf[v] == nil {
		s.tallyOf[v] = &tally{variable: v, seen: map[cacheKey]uint64{}}
		s.tallies = append(s.tallies, s.tallyOf[v])
	}
	return s.tallyOf[v]
}

// OffIn returns a session's Off.
func OffIn(session grid.Session) shortcut.Set { return session.(*Session).Off }

// ReadAhead implements grid.Session.
func (s *Session) ReadAhead(ctx context.Context, wants []grid.Want) (done func(), err error) {
	var ids []chunkID
	for _, want := range wants {
		if cells := want.Variable.Cells; cells != nil && cells.Remote() && want.Box.Cells() != 0 {
			ids = s.remoteChunks(ids, cells, want.Box)
		}
	}
	if len(ids) == 0 {
		return func() {}, nil
	}
	return s.fetcher.readAhead(ctx, ids)
}

// remoteChunks appends the chunks that a box needs fetched, up to as many as can be held.
func (s *Session) remoteChunks(ids []chunkID, cells grid.Cells, box grid.Box) []chunkID {
	var p piece
	room := s.fetcher.capacity
	for a, part := range arraysIn(cells, box) {
		p = p.first(a.edges, part)
		for more := a.Remote(); more; more = p.next(a.edges, part) {
			if id := s.partOf(a, p); !s.decoded.Has(cacheKey{a, id.number}) {
				ids = append(ids, id)
				if room -= estimate(id); room < 0 {
					return ids
				}
			}
		}
	}
	return ids
}

// Close implements grid.Session.
func (s *Session) Close() (warnings []string) {
	s.owner.Close()
	s.fetcher.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.small != nil {
		s.small.Close()
	}
	warnings = absences(s.tallies)
	for _, t := range s.tallies {
		warnings = append(warnings, Losses(t.variable)...)
	}
	for _, doubt := range s.doubts.Range {
		warnings = append(warnings, doubt.(string))
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}
