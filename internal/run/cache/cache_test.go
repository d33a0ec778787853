package cache

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/budget"
)

const valueBytes = 1000 - EntryBytes

// newOwner returns the owner of a cache that must be empty once it is closed.
func newOwner(t *testing.T, limit int64) (*Owner, *budget.Budget) {
	memory := budget.New(limit)
	owner := New(memory).NewOwner()
	t.Cleanup(func() {
		owner.Close()
		if left := owner.cache.Stats(); left.Bytes != 0 || left.Handles != 0 || memory.Used() != 0 {
			t.Errorf("left %+v, and %d bytes reserved", left, memory.Used())
		}
	})
	return owner, memory
}

func holding(value int) func(*Handle[int]) error {
	return func(h *Handle[int]) error {
		h.Value = value
		return h.Charge(valueBytes, "a value")
	}
}

func keysOf(s *Space[int, int]) (keys []int) {
	for key := range 100 {
		if s.Has(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func TestLeastRecentGoesFirstAndOnlyFromItsOwnSpace(t *testing.T) {
	owner, _ := newOwner(t, 1<<20)
	other := NewSpace[int, int](owner, Room{})
	other.Put(9, 0, valueBytes)
	for _, room := range []Room{{Bytes: 2000}, {Entries: 2}} {
		s := NewSpace[int, int](owner, room)
		for _, key := range []int{1, 2, 1, 3} {
			if value, err := s.Get(t.Context(), key, holding(-key)); value != -key || err != nil {
				t.Errorf("key %d has %d, %v", key, value, err)
			}
		}
		if !slices.Equal(keysOf(s), []int{1, 3}) || !other.Has(9) {
			t.Errorf("%+v kept %v, and beside it %v", room, keysOf(s), keysOf(other))
		}
	}
	if got, want := owner.cache.Stats(), (Stats{Hits: 2, Misses: 7, Evictions: 2, Bytes: 5000}); got != want {
		t.Errorf("counted %+v, want %+v", got, want)
	}
}

func TestBudgetTakesBackWhatIsNotInUse(t *testing.T) {
	owner, memory := newOwner(t, 12_000)
	s := NewSpace[int, int](owner, Room{})
	held, _ := s.Acquire(t.Context(), 0, nil, holding(0))
	defer held.Release()
	s.Put(1, 0, valueBytes)
	s.Put(2, 0, valueBytes)
	if err := memory.Reserve(10_000, "a table"); err != nil || !slices.Equal(keysOf(s), []int{0, 2}) {
		t.Errorf("got %v, and kept %v", err, keysOf(s))
	}
	defer memory.Release(10_000)
	if err := memory.Reserve(1001, "more"); !errors.Is(err, fault.ErrMemory) || !slices.Equal(keysOf(s), []int{0}) {
		t.Errorf("got %v, and kept %v", err, keysOf(s))
	}
	if s.Put(3, 0, 2000); s.Has(3) {
		t.Error("kept a value that there is no memory for")
	}
}

func TestAQueryAtItsOwnLimitDropsOnlyItsOwnEntries(t *testing.T) {
	source, memory := newOwner(t, 1<<20)
	account, end := memory.Query(2500)
	defer end()
	query := source.cache.OwnerIn(account)
	defer query.Close()
	shared, own := NewSpace[int, int](source, Room{}), NewSpace[int, int](query, Room{})
	shared.Put(0, 0, valueBytes)
	own.Put(1, 0, valueBytes)
	own.Put(2, 0, valueBytes)
	if err := account.Reserve(1000, "a table"); err != nil || !slices.Equal(keysOf(own), []int{2}) {
		t.Errorf("got %v, with the keys %v", err, keysOf(own))
	}
	if err := account.Reserve(2000, "another"); !errors.Is(err, fault.ErrMemory) || !shared.Has(0) {
		t.Errorf("got %v, with the shared keys %v", err, keysOf(shared))
	}
}

func TestLoadsAreSharedButNotFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		owner, _ := newOwner(t, 1<<20)
		s, loads, fail := NewSpace[int, int](owner, Room{}), 0, make(chan error)
		go func() {
			if _, err := s.Get(t.Context(), 1, func(*Handle[int]) error { return <-fail }); err == nil {
				t.Error("the failed load succeeded")
			}
		}()
		synctest.Wait()
		for range 5 {
			go func() {
				if value, err := s.Get(t.Context(), 1, func(h *Handle[int]) error { loads++; return holding(7)(h) }); value != 7 {
					t.Errorf("a waiter got %d, %v", value, err)
				}
			}()
		}
		synctest.Wait()
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Get(cancelled, 1, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled waiter got %v", err)
		}
		fail <- context.Canceled
		if synctest.Wait(); loads != 1 {
			t.Errorf("%d loads for all the waiters", loads)
		}
	})
}

func TestRefreshFreesFleetingEntriesOnceTheyAreReleased(t *testing.T) {
	owner, _ := newOwner(t, 1<<20)
	s, freed := NewSpace[int, int](owner, Room{}), 0
	s.Put(1, 0, valueBytes)
	h, _ := s.Acquire(t.Context(), 2, nil, func(h *Handle[int]) error {
		h.Fleeting()
		h.OnDrop(func() { freed++ })
		return h.Charge(valueBytes, "a value")
	})
	if owner.Refresh(); !slices.Equal(keysOf(s), []int{1}) || freed != 0 {
		t.Errorf("kept %v, and freed %d in use", keysOf(s), freed)
	}
	if h.Release(); freed != 1 {
		t.Errorf("freed %d times", freed)
	}
}

func TestManyUsersStayWithinTheShare(t *testing.T) {
	const limit, workers = 80_000, 4
	owner, memory := newOwner(t, limit)
	spaces := []*Space[int, int]{NewSpace[int, int](owner, Room{}), NewSpace[int, int](owner, Room{})}
	var running sync.WaitGroup
	for worker := range uint64(workers) {
		running.Go(func() {
			random := rand.New(rand.NewPCG(worker, 1))
			for range 2000 {
				s, key := spaces[random.IntN(2)], random.IntN(50)
				if value, err := s.Get(t.Context(), key, holding(key)); value != key || err != nil {
					t.Errorf("key %d has %d, %v", key, value, err)
				}
				if key == 0 {
					s.Clear()
				}
			}
		})
	}
	if running.Wait(); memory.Peak() > limit/4+workers*1000 || memory.Peak() < limit/4 {
		t.Errorf("the peak was %d bytes", memory.Peak())
	}
}
