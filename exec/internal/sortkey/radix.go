package sortkey

import (
	"math/bits"
	"slices"
)

const (
	insertionRows = 24
	digitBits     = 11 // at most, so that a histogram stays in L1
)

// byWord sorts rows[lo:hi] and their words. The digit is the top of the range
// that the words really span, so bits that they share cost nothing.
func (s *Sorter) byWord(lo, hi int) {
	words, rows := s.words[lo:hi], s.rows[lo:hi]
	if len(words) <= insertionRows {
		insertionSort(words, rows)
		return
	}
	if s.stopped(len(words)) || slices.IsSorted(words) {
		return
	}
	least, most := words[0], words[0]
	for _, word := range words {
		least, most = min(least, word), max(most, word)
	}
	shift := uint(max(0, bits.Len64(most-least)-min(digitBits, bits.Len(uint(len(words))))))
	below, buckets := len(s.counts), int((most-least)>>shift)+1
	s.counts = append(s.counts, make([]int32, buckets)...)
	ends := s.counts[below:]
	s.distribute(words, rows, ends, least, shift)
	if shift > 0 {
		s.finishBuckets(lo, ends)
	}
	s.counts = s.counts[:below]
}

// distribute orders words and rows by one digit, and leaves each bucket's end in ends.
func (s *Sorter) distribute(words []uint64, rows, ends []int32, least uint64, shift uint) {
	shift &= 63
	for _, word := range words {
		ends[(word-least)>>shift]++
	}
	total := int32(0)
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	spareWords, spareRows := s.spareWords, s.spareRows
	for at := 0; at < len(words); at += checkRows {
		block := words[at:min(at+checkRows, len(words))]
		if s.stopped(len(block)) {
			return
		}
		for i, word := range block {
			end := &ends[(word-least)>>shift]
			spareWords[*end], spareRows[*end] = word, rows[at+i]
			*end++
		}
	}
	copy(words, spareWords)
	copy(rows, spareRows)
}

// finishBuckets sorts each large bucket by itself, and each stretch of small ones together.
func (s *Sorter) finishBuckets(base int, ends []int32) {
	stretch, lo := base, base
	for _, end := range ends {
		if lo >= s.keep || s.err != nil {
			break
		}
		hi := base + int(end)
		if hi-lo > insertionRows {
			insertionSort(s.words[stretch:lo], s.rows[stretch:lo])
			s.byWord(lo, hi)
			stretch = hi
		}
		lo = hi
	}
	insertionSort(s.words[stretch:lo], s.rows[stretch:lo])
}

func insertionSort(words []uint64, rows []int32) {
	rows = rows[:len(words)]
	for i := 1; i < len(words); i++ {
		word, row, j := words[i], rows[i], i
		for ; j > 0 && words[j-1] > word; j-- {
			words[j], rows[j] = words[j-1], rows[j-1]
		}
		words[j], rows[j] = word, row
	}
}
