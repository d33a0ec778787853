package pipe

import (
	"context"
	"sync"
)

// Sequence tracks which of some partitions have ended, so that a worker, or the
// source that offers them, can wait for all the earlier ones.
type Sequence struct {
	mu      sync.Mutex
	added   int
	first   int // that has not ended
	ended   map[int]bool
	changed chan struct{}
}

// Add returns p as the sequence's next partition, and its number.
func (s *Sequence) Add(p Partition) (Partition, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number := s.added
	s.added++
	return p.Then(func() { s.end(number) }), number
}

func (s *Sequence) end(number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended == nil {
		s.ended = map[int]bool{}
	}
	for s.ended[number] = true; s.ended[s.first]; s.first++ {
		delete(s.ended, s.first)
	}
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Await returns when every partition before the numbered one has ended.
func (s *Sequence) Await(ctx context.Context, number int) error {
	for {
		s.mu.Lock()
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		reached, changed := s.first >= number, s.changed
		s.mu.Unlock()
		if reached {
			return ctx.Err()
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Complete offers all of a source's partitions, and returns when they have ended.
func Complete(ctx context.Context, source Source, offer func(Partition) bool) error {
	var sequence Sequence
	err := Forward(ctx, source, func(p Partition) bool {
		p, _ = sequence.Add(p)
		return offer(p)
	})
	if err != nil {
		return err
	}
	return sequence.Await(ctx, sequence.added)
}
