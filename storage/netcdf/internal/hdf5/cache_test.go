package hdf5

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestCacheEvictsTheLeastRecent(t *testing.T) {
	c := cache[int, int]{budget: 2 * entryOverhead}
	var loaded []int
	for _, key := range []int{1, 2, 1, 3, 1, 2} {
		value, err := c.get(t.Context(), key, func() (int, int, error) {
			loaded = append(loaded, key)
			return -key, 0, nil
		})
		if value != -key || err != nil {
			t.Errorf("key %d has %d, %v", key, value, err)
		}
	}
	if want := []int{1, 2, 3, 2}; !slices.Equal(loaded, want) {
		t.Errorf("loaded %v, want %v", loaded, want)
	}
}

func TestCacheSharesLoadsButNotErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := cache[string, int]{budget: 10 * entryOverhead}
		loads, fail := 0, make(chan error)
		go func() {
			if _, err := c.get(t.Context(), "slow", func() (int, int, error) { return 0, 0, <-fail }); err == nil {
				t.Error("the failed load succeeded")
			}
		}()
		synctest.Wait()
		for range 5 {
			go func() {
				if value, err := c.get(t.Context(), "slow", func() (int, int, error) { loads++; return 7, 0, nil }); value != 7 {
					t.Errorf("a waiter got %d, %v", value, err)
				}
			}()
		}
		synctest.Wait()

		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := c.get(cancelled, "slow", nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled waiter got %v", err)
		}
		if value, _ := c.get(t.Context(), "other", func() (int, int, error) { return 1, 0, nil }); value != 1 {
			t.Errorf("another key has %d", value)
		}
		fail <- context.Canceled
		if synctest.Wait(); loads != 1 {
			t.Errorf("%d loads for all the waiters", loads)
		}
	})
}
