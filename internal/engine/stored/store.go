package stored

import (
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// store is the cells of all the versions of a table.
type store struct {
	shelf   *scratch.Shelf
	spilled atomic.Int64
	holders atomic.Int64
	quota   *budget.Budget // charged for the cells, in memory or not

	mu      sync.Mutex
	writers int  // statements that are adding cells
	wanted  bool // one of those since the shelf was marked has succeeded
	mark    scratch.Mark
	charged int64 // at the mark
}

// put stores a block, within the quota.
func (s *store) put(block []byte) (scratch.Ref, error) {
	if err := Claim(s.quota, int64(len(block))); err != nil {
		return scratch.Ref{}, err
	}
	return s.shelf.Put(block)
}

// Claim takes bytes of a session's quota.
func Claim(quota *budget.Budget, n int64) error {
	if quota.TryReserve(n) {
		return nil
	}
	return fault.New(fault.ErrLimit, "the session's tables and views would be over their limit of %s; drop some", budget.FormatBytes(quota.Total()))
}

// BeginWriting notes that a statement will add cells. If it fails, they are freed, unless they lie among those of one that did not.
func (s *store) BeginWriting() (end func(failed bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writers++; s.writers == 1 {
		s.wanted, s.mark, s.charged = false, s.shelf.Mark(), s.quota.Used()
	}
	return func(failed bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.wanted = s.wanted || !failed
		if s.writers--; s.writers == 0 && !s.wanted {
			s.shelf.Rewind(s.mark)
			s.quota.Release(s.quota.Used() - s.charged)
		}
	}
}

// Hold keeps the cells until LetGo is called.
func (s *store) Hold() { s.holders.Add(1) }

// LetGo frees the cells, if nothing else holds them.
func (s *store) LetGo() {
	if s.holders.Add(-1) == 0 {
		s.shelf.Close()
		s.quota.ReleaseAll()
	}
}
