package meter

import (
	"math"
	"math/bits"
	"time"
)

// mantissaBits gives each doubling 16 buckets, so a bucket's middle is within 1/32 of all its values.
const mantissaBits = 4

// histogram gives the quantiles of any number of durations, in a fixed space.
type histogram struct {
	count       int64
	least, most time.Duration
	buckets     []int64
}

func (h *histogram) add(d time.Duration) {
	shift := max(0, bits.Len64(uint64(d))-mantissaBits-1)
	bucket := shift<<mantissaBits + int(d>>shift)
	if missing := bucket + 1 - len(h.buckets); missing > 0 {
		h.buckets = append(h.buckets, make([]int64, missing)...)
	}
	h.buckets[bucket]++
	if h.count++; h.count == 1 {
		h.least = d
	}
	h.least, h.most = min(h.least, d), max(h.most, d)
}

// quantile returns the least duration that a fraction of them do not exceed.
func (h *histogram) quantile(fraction float64) time.Duration {
	rank := int64(math.Ceil(fraction * float64(h.count)))
	if rank == h.count {
		return h.most
	}
	bucket := 0
	for ; rank > h.buckets[bucket]; bucket++ {
		rank -= h.buckets[bucket]
	}
	shift := max(0, bucket>>mantissaBits-1)
	middle := time.Duration(bucket-shift<<mantissaBits)<<shift + 1<<shift/2
	return max(h.least, min(middle, h.most))
}
