package filter

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// These are coded by hand. Package netcdf tests chunks that h5py wrote.
var examples = []struct {
	filter       hdf5.Filter
	stored, want string
}{
	{hdf5.Filter{ID: lzfID}, "\x01ab\x40\x01\xe0\x01\x00", "ababab" + "bbbbbbbbbb"},
	{hdf5.Filter{ID: lz4ID}, "\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x02" + "\x00\x00\x00\x03\x20ab" + "\x00\x00\x00\x01c", "abc"},
	{hdf5.Filter{ID: szipID, Parameters: []uint32{0, 2, 8, 2}}, "\x02\x00\x00\x00\x29", "\x01\x02"},
	{
		hdf5.Filter{ID: scaleOffsetID, Parameters: []uint32{2, 0, 4, 0, 1, 0, 0, 1, '?'}},
		"\x02\x00\x00\x00\x08a" + string(make([]byte, 15)) + "\x1b", "abc?",
	},
}

func decode(f hdf5.Filter, dst, src []byte) (int, error) {
	stage, err := Stage(f, hdf5.Datatype{Class: hdf5.Unsigned, Size: 1})
	if err != nil {
		return 0, err
	}
	return stage.Decode(dst, src)
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		dst, src := make([]byte, len(e.want)), []byte(e.stored)
		if n, err := decode(e.filter, dst, src); err != nil || string(dst[:n]) != e.want {
			t.Errorf("filter %d: %q, %v; want %q", e.filter.ID, dst[:n], err, e.want)
		}
		if _, err := decode(e.filter, dst[1:], src); !errors.Is(err, io.ErrShortBuffer) {
			t.Errorf("filter %d, with too little room: %v", e.filter.ID, err)
		}
		if _, err := decode(e.filter, dst, src[:len(src)-1]); err == nil {
			t.Errorf("filter %d: truncation is not an error", e.filter.ID)
		}
	}
}

// FuzzDecode requires that what decodes does not depend on what the buffer held.
func FuzzDecode(f *testing.F) {
	for i, e := range examples {
		f.Add(uint8(i), []byte(e.stored))
	}
	f.Fuzz(func(t *testing.T, which uint8, src []byte) {
		filter := examples[int(which)%len(examples)].filter
		a, b := make([]byte, 1024), bytes.Repeat([]byte{0xff}, 1024)
		if n, err := decode(filter, a, src); err == nil {
			if m, err := decode(filter, b, src); err != nil || !bytes.Equal(a[:n], b[:m]) {
				t.Error("part of the output is not written")
			}
		}
	})
}
