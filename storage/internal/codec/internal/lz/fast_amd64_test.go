//go:build amd64 && (linux || darwin) && !noasm && !ravel_portable

package lz

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/ravelsql/ravel/internal/testing/fence"
)

// Any kernel may be given any input, so each must do what the checked loop does alone, with damaged and cut buffers too.
func TestEachKernelAgreesWithTheCheckedLoop(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("no AVX2")
	}
	const room = 1 << 17
	inputs, outputs := fence.Copy(t, make([]byte, room)), fence.Copy(t, make([]byte, room))
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 2))
		stored, plain := block(random.IntN(300), seed)
		size := len(plain)
		switch at := random.IntN(len(stored)); random.IntN(6) {
		case 0:
			stored[at] = byte(random.Uint32())
		case 1:
			clear(stored[at:min(at+2, len(stored))])
		case 2:
			stored = stored[:at]
		case 3:
			size = random.IntN(size)
		}
		src, dst, want := inputs[room-len(stored):], outputs[room-size:], make([]byte, size)
		copy(src, stored)
		wantN, wantErr := finishLZ4(want, stored, 0, 0)
		for i, decode := range []kernel{anySequences, shortMatches, longMatches} {
			clear(dst)
			in, out := decode(dst, src, 0, 0, len(src))
			if whole := wantErr == nil; whole && len(src)-in > 1500 {
				t.Fatalf("seed %d: kernel %d stopped at %d of %d bytes", seed, i, in, len(src))
			}
			if n, err := finishLZ4(dst, src, in, out); (err == nil) != (wantErr == nil) || !bytes.Equal(dst[:n], want[:wantN]) {
				t.Fatalf("seed %d: kernel %d gave %d bytes and %v, want %d and %v", seed, i, n, err, wantN, wantErr)
			}
		}
	}
}
