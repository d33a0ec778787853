// Package lz decompresses LZ4 blocks, and copies the matches that every codec of that family has.
package lz

import (
	"errors"
	"io"
)

var errDistance = errors.New("a match starts before the data")

// Match appends to the first out bytes of dst a copy of what lies a distance back.
func Match(dst []byte, out, distance, length int) error {
	switch {
	case distance <= 0 || distance > out:
		return errDistance
	case length > len(dst)-out:
		return io.ErrShortBuffer
	}
	// A match that overlaps its own output repeats, and each copy doubles what there is.
	for from, end := out-distance, out+length; out < end; {
		out += copy(dst[out:end], dst[from:out])
	}
	return nil
}

// LZ4 decompresses one block, and returns the length of the result. A short dst is an error like any other.
func LZ4(dst, src []byte) (int, error) { return decodeLZ4(dst, src) }
