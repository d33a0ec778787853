//go:build linux || darwin

package shuffle

import (
	"bytes"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/testing/fence"
)

func TestInterleaveStaysWithinItsSlices(t *testing.T) {
	for _, width := range []int{2, 4, 8} {
		for cells := 1; cells <= 64; cells++ {
			plain := noise(cells * width)
			var planes [][]byte
			for plane := range slices.Chunk(shuffled(plain, width), cells) {
				planes = append(planes, fence.Copy(t, plane))
			}
			got := fence.Copy(t, make([]byte, len(plain)))
			if interleave(got, planes, 0); !bytes.Equal(got, plain) {
				t.Fatalf("%d cells of %d bytes are wrong", cells, width)
			}
		}
	}
}
