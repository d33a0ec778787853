package blosc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Frames that the Blosc library wrote are tested in package codec. These are the ones that it rarely writes.

type stored struct {
	data []byte
	read int
}

func (s *stored) Size() int64 { return int64(len(s.data)) }

func (s *stored) Slice(offset int64, n int, buf []byte) ([]byte, error) {
	s.read += n
	return buf[:copy(buf[:n], s.data[offset:][:n])], nil
}

// snappyFrame shuffles blocks of 2-byte cells into two streams each, and stores the last block first.
func snappyFrame(plain []byte, blockSize int) []byte {
	le, blocks := binary.LittleEndian, slices.Collect(slices.Chunk(plain, blockSize))
	frame := make([]byte, headerBytes+4*len(blocks))
	copy(frame, []byte{version, 1, 2<<codecShift | flagShuffle, 2})
	for i, block := range slices.Backward(blocks) {
		le.PutUint32(frame[headerBytes+4*i:], uint32(len(frame)))
		var planes [2][]byte
		for at, b := range block {
			planes[at%2] = append(planes[at%2], b)
		}
		for _, stream := range planes {
			if packed := s2.EncodeSnappy(nil, stream); len(packed) < len(stream) {
				stream = packed
			}
			frame = append(le.AppendUint32(frame, uint32(len(stream))), stream...)
		}
	}
	for i, n := range []int{len(plain), blockSize, len(frame)} {
		le.PutUint32(frame[4+4*i:], uint32(n))
	}
	return frame
}

// noisy has one plane that compresses and one that does not.
func noisy(n int) []byte {
	plain, random := make([]byte, n), rand.New(rand.NewPCG(1, 2))
	for i := 0; i < n; i += 2 {
		plain[i], plain[i+1] = byte(random.Uint32()), byte(i>>9)
	}
	return plain
}

func TestReadsOnlyTheBlocksTouched(t *testing.T) {
	const blockSize, blocks = 512, 400
	plain := noisy(blockSize * blocks)
	src := &stored{data: snappyFrame(plain, blockSize)}
	var r Reader
	defer r.Close()
	if err := r.Open(src); err != nil {
		t.Fatal(err)
	}
	src.read = 0
	const offset = 7*blockSize - 3
	got, decoded, err := r.Read(offset, 10, make([]byte, 10))
	if err != nil || !bytes.Equal(got, plain[offset:][:10]) || decoded != 2*blockSize || src.read > 2*blockSize {
		t.Errorf("read %d bytes and decoded %d, with the error %v", src.read, decoded, err)
	}
	if got, _, err := r.Read(0, len(plain), make([]byte, len(plain))); !bytes.Equal(got, plain) {
		t.Errorf("the whole frame is wrong, with the error %v", err)
	}
}

func TestBloscLZ(t *testing.T) {
	for stream, want := range map[string]string{
		"\x22abc":                    "abc",
		"\x02abc\x20\x02":            "abcabc",
		"\x01ab\x60\x00\x00c":        "abbbbbbc",
		"\x00a\xe0\xff\x01\x00\x00b": strings.Repeat("a", 1+9+256) + "b",
		"\x03abcd\xe0" + strings.Repeat("\xff", 33) + "\x00\x00" + "\x3f\xff\x00\xec": "abc" + strings.Repeat("d", 1+9+33*255) + "abc",
	} {
		dst := make([]byte, len(want))
		if n, err := decodeBloscLZ(dst, []byte(stream)); err != nil || string(dst[:n]) != want {
			t.Errorf("%q gave %q, %v", stream, dst[:n], err)
		}
	}
	for _, stream := range []string{"\x05ab", "\x00a\x20", "\x00a\x20\x01", "\x00a\xe0\xff", "\x00a\x3f\xff\x00", "\x00a\xe0\xff\x00\x00"} {
		if _, err := decodeBloscLZ(make([]byte, 100), []byte(stream)); err == nil {
			t.Errorf("%q was accepted", stream)
		}
	}
}

func FuzzBloscLZ(f *testing.F) {
	f.Add([]byte("\x02abc\x20\x02\xe0\xff\x01\x00\x00b"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		clean, dirty := make([]byte, 1<<14), bytes.Repeat([]byte{1}, 1<<14)
		n, _ := decodeBloscLZ(clean, stream)
		if m, _ := decodeBloscLZ(dirty, stream); !bytes.Equal(clean[:n], dirty[:m]) {
			t.Fatal("the result depends on what the buffer held")
		}
	})
}

func FuzzFrame(f *testing.F) {
	for _, flags := range []byte{0, flagShuffle, flagBitShuffle, flagOneStream, flagRaw} {
		frame := snappyFrame(noisy(512), 256)
		frame[2] = frame[2]&^flagShuffle | flags
		f.Add(frame)
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		var r Reader
		defer r.Close()
		err := r.Open(&stored{data: frame})
		if err == nil && r.Len() < 1<<20 {
			_, _, err = r.Read(r.Len()/3, r.Len()-r.Len()/3, make([]byte, r.Len()))
		}
		if err != nil && !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrUnsupported) {
			t.Fatal(err)
		}
	})
}
