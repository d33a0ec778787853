package window

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// rank computes the functions that depend on only a row's place among its peers.
func (s *span) rank(name string) {
	whole, fractions := vec.Values[int64](&s.result), vec.Values[float64](&s.result)
	for start, end := range s.partitions() {
		switch size := float64(end - start); name {
		case "row_number":
			for row := start; row < end && !s.cancelledAt(int(row)); row++ {
				whole[row] = int64(row-start) + 1
			}
		case "rank":
			for lo, hi := range s.peers(start, end) {
				fill(whole[lo:hi], int64(lo-start)+1)
			}
		case "dense_rank":
			rank := int64(0)
			for lo, hi := range s.peers(start, end) {
				rank++
				fill(whole[lo:hi], rank)
			}
		case "percent_rank":
			for lo, hi := range s.peers(start, end) {
				fill(fractions[lo:hi], float64(lo-start)/max(size-1, 1))
			}
		default:
			for lo, hi := range s.peers(start, end) {
				fill(fractions[lo:hi], float64(hi-start)/size)
			}
		}
	}
}

func (s *span) ntile() error {
	results, wanted, nulls := vec.Values[int64](&s.result), vec.Values[int64](s.args[0]), s.args[0].Nulls
	for start, end := range s.partitions() {
		for row := start; row < end && !s.cancelledAt(int(row)); row++ {
			if nulls != nil && nulls[row] != 0 {
				s.result.MakeNulls()[row] = 1
				continue
			}
			if wanted[row] < 1 {
				return fault.New(fault.ErrValue, "ntile needs at least one bucket, not %d", wanted[row])
			}
			results[row] = Bucket(row-start, end-start, wanted[row])
		}
	}
	return nil
}

// Bucket is ntile for the i-th of some rows. The first few buckets have one more row than the rest.
func Bucket(i, rows int32, wanted int64) int64 {
	buckets := int32(min(wanted, int64(rows)))
	size, larger := rows/buckets, rows%buckets
	if i < larger*(size+1) {
		return int64(i/(size+1)) + 1
	}
	return int64((i-larger)/size) + 1
}
