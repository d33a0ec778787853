package szip

import (
	"bytes"
	"strings"
	"testing"
)

// pack turns a string of binary digits into bytes, ignoring spaces.
func pack(digits string) []byte {
	digits = strings.ReplaceAll(digits, " ", "")
	data := make([]byte, (len(digits)+7)/8)
	for i, digit := range digits {
		data[i/8] |= byte(digit-'0') << (7 - i%8)
	}
	return data
}

// These are coded by hand from the standard. Package netcdf tests streams that libaec wrote.
var examples = []struct {
	name, code string
	predicted  bool
	want       []byte
}{
	{"fundamental sequence", "001 1 01 001 0001", false, []byte{0, 1, 2, 3}},
	{"split samples", "011 1 01 1 001 11 00 01 10", false, []byte{3, 4, 1, 10}},
	{"no compression", "111 11111111 00000000 10000000 00000001", false, []byte{255, 0, 128, 1}},
	{"second extension", "0001 001 00001", false, []byte{0, 1, 1, 1}},
	{"two zero blocks", "0000 01", false, make([]byte, 8)},
	{"zeros to the end of the line", "0000 00000111 00001", true, bytes.Repeat([]byte{7}, 12)},
	{"prediction", "001 00001010 001 01 1", true, []byte{10, 11, 10, 10}},
	{"prediction near zero", "001 00000001 000001 1 01", true, []byte{1, 5, 5, 4}},
	{"prediction near the top", "001 11111111 0001 1 001", true, []byte{255, 252, 252, 253}},
	{"reference in a pair", "0001 00001010 001 1", true, []byte{10, 9, 9, 9}},
	{"a padded line", "001 01 001 0001 1", false, []byte{1, 2, 3}},
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		got, code := make([]byte, len(e.want)), pack(e.code)
		options := Options{PixelBits: 8, BlockPixels: 4, LinePixels: len(e.want), Predicted: e.predicted}
		if err := Decode(got, code, options); err != nil || !bytes.Equal(got, e.want) {
			t.Errorf("%s: %v, %v; want %v", e.name, got, err, e.want)
		}
		if Decode(got, code[:len(code)-1], options) == nil {
			t.Errorf("%s: truncation is not an error", e.name)
		}
	}
}

func TestRunPastItsLine(t *testing.T) {
	if Decode(make([]byte, 8), pack("0000 001"), Options{PixelBits: 8, BlockPixels: 4, LinePixels: 8}) == nil {
		t.Error("three blocks fit in a line of two")
	}
}

// FuzzDecode requires that what decodes does not depend on what the buffer held.
func FuzzDecode(f *testing.F) {
	for _, e := range examples {
		f.Add(pack(e.code), uint16(len(e.want)), uint8(8), uint8(4), uint16(len(e.want)), e.predicted)
	}
	f.Fuzz(func(t *testing.T, code []byte, size uint16, bits, block uint8, line uint16, predicted bool) {
		options := Options{PixelBits: int(bits), BlockPixels: int(block), LinePixels: int(line), Predicted: predicted}
		a, b := make([]byte, size), bytes.Repeat([]byte{0xff}, int(size))
		if Decode(a, code, options) == nil && (Decode(b, code, options) != nil || !bytes.Equal(a, b)) {
			t.Error("part of the output is not written")
		}
	})
}
