package parquet

import (
	"errors"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
)

func TestLegacyLZ4(t *testing.T) {
	// An LZ4 block of only literals has their number in its first four bits.
	for name, stored := range map[string]string{
		"a bare block":          "\x50grids",
		"two frames":            "\x00\x00\x00\x02\x00\x00\x00\x03\x20gr" + "\x00\x00\x00\x03\x00\x00\x00\x04\x30ids",
		"a frame of two blocks": "\x00\x00\x00\x05" + "\x00\x00\x00\x03\x20gr" + "\x00\x00\x00\x04\x30ids",
	} {
		p := pages{codec: meta.LegacyLZ4}
		if got, err := p.decompress([]byte(stored), 5); string(got) != "grids" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		if _, err := p.decompress([]byte(stored), 6); err == nil {
			t.Errorf("%s passes for a longer page", name)
		}
	}
}

func TestLZOIsRefused(t *testing.T) {
	if _, err := (&pages{codec: meta.LZO}).decompress([]byte("x"), 1); !errors.Is(err, fault.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

// FuzzEncodings reaches the decoders without a checksum or a codec in the way.
func FuzzEncodings(f *testing.F) {
	const deltas = "\x80\x01\x04\x03\x02\x00\x01\x00\x00\x00\x01\x00\x00\x00"
	for encoding := range uint8(meta.ByteStreamSplit + 1) {
		for physical := range uint8(meta.FixedLenByteArray + 1) {
			f.Add(encoding, physical, []byte(deltas+deltas+"abcdefghijklmnopqrst"))
		}
	}
	f.Fuzz(func(t *testing.T, encoding, physical uint8, data []byte) {
		c := plan(&meta.Element{Physical: new(meta.Physical(physical % 8)), Length: new(int32(2))})
		b := &batch{n: 3, width: c.width}
		decode, err := newDecoder(meta.Encoding(encoding), c.physical, c.width, data)
		for ; err == nil && b.n < 300; b.n *= 3 {
			if err = decode(b); err == nil && (len(b.fixed) != b.n*b.width || b.width == 0 && len(b.texts) != b.n) {
				t.Fatalf("%d values came as %d bytes and %d texts", b.n, len(b.fixed), len(b.texts))
			}
		}
		_ = (&runs{rest: data, width: uint(encoding % 33)}).read(make([]uint32, 100))
	})
}
