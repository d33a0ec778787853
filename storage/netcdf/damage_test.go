package netcdf

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// wantCorrupt requires reading a file to fail, or to warn, with its name, an offset and some words.
func wantCorrupt(t *testing.T, name string, data []byte, words string) {
	t.Helper()
	got, err := describe(t.Context(), source.Memory(name, data))
	if err == nil {
		_, got, _ = strings.Cut(got, "warning:")
	} else if got = err.Error(); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("%s: %v is not corruption", name, err)
	}
	if !strings.Contains(got, name) || !strings.Contains(got, "offset") || !strings.Contains(got, words) {
		t.Errorf("%s of %d bytes: got %.200q, want an error about %q", name, len(data), got, words)
	}
}

func TestTruncationIsAnError(t *testing.T) {
	for name, step := range map[string]int{"cdf1.nc": 1, "cdf2_one_record.nc": 1, "cdf5.nc": 1, "netcdf4.nc": 97} {
		data := fixture(name)
		for size := len(data) - 3; size >= 8; size -= step { // the last two bytes may be padding
			wantCorrupt(t, name, data[:size], "")
		}
	}
}

func TestChecksumsAreVerified(t *testing.T) {
	for name, signatures := range map[string][]string{
		"netcdf4.nc":        {"\x89HDF", "OHDR", "OCHK"},
		"crowded_latest.h5": {"FRHP", "FHIB", "FHDB", "BTHD", "BTIN", "BTLF"},
		"indexes_latest.h5": {"FAHD", "FADB", "EAHD", "EAIB", "EADB"},
		"deep_latest.h5":    {"EASB"},
		"shared.h5":         {"SMTB"},
	} {
		for _, signature := range signatures {
			data := fixture(name)
			for rest, found := data, true; found; {
				if _, rest, found = bytes.Cut(rest, []byte(signature)); found {
					rest[9] ^= 1
				}
			}
			wantCorrupt(t, name, data, "checksum")
		}
	}
}

func TestDamagedBtree1(t *testing.T) {
	const name, firstKey, keySize = "deep_earliest.h5", 24, 32
	data := fixture(name)
	root, leaf := bytes.Index(data, []byte("TREE\x01\x03")), bytes.Index(data, []byte("TREE\x01\x00"))
	for words, change := range map[string][2]int{
		"level":        {root + firstKey + keySize, root}, // a cycle
		"out of order": {leaf + firstKey + 8, 30},
		"pass the end": {leaf + firstKey + keySize, len(data)},
	} {
		damaged := slices.Clone(data)
		binary.LittleEndian.PutUint64(damaged[change[0]:], uint64(change[1]))
		wantCorrupt(t, name, damaged, words)
	}
}

func TestContinuationCycle(t *testing.T) {
	const name, header = "crowded_earliest.h5", "\x10\x00\x10\x00\x00\x00\x00\x00"
	data := fixture(name)
	at := bytes.Index(data, []byte(header))
	binary.LittleEndian.PutUint64(data[at+8:], uint64(at))
	binary.LittleEndian.PutUint64(data[at+16:], 24)
	wantCorrupt(t, name, data, "cycle")
}

func TestDamagedAttributeStopsOnlyItsVariable(t *testing.T) {
	ctx, data := t.Context(), fixture("odd.h5")
	data[bytes.Index(data, []byte("units\x00"))-8] = 9 // the version of its message
	container := must(Open(ctx, source.Memory("odd.h5", data)))
	if err := arrayAt(ctx, container, "good").Unsupported; !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("its variable: %v", err)
	}
	if err := arrayAt(ctx, container, "x").Unsupported; err != nil {
		t.Errorf("another variable: %v", err)
	}
}

// failing fails one read.
type failing struct {
	source.File
	countdown int
}

func (f *failing) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	if f.countdown--; f.countdown == 0 {
		return fault.New(fault.ErrIO, "injected")
	}
	return f.File.ReadAt(ctx, dst, offset)
}

func TestFailedReadIsReportedAndForgotten(t *testing.T) {
	ctx := t.Context()
	for _, name := range []string{"netcdf4.nc", "plain_earliest.h5", "shared.h5"} {
		data, want := fixture(name), description(name)
		for n := 1; ; n++ {
			file := &failing{source.Memory(name, data), n}
			var got strings.Builder
			container, err := openWith(ctx, file, hdf5.Options{BlockSize: 256})
			if err == nil {
				err = describeGroup(ctx, &got, container, "/")
			}
			if file.countdown > 0 {
				break
			}
			if !errors.Is(err, fault.ErrIO) {
				t.Fatalf("%s, read %d: %v", name, n, err)
			}
			if got.Reset(); container != nil && (describeGroup(ctx, &got, container, "/") != nil || got.String() != want) {
				t.Fatalf("%s, after read %d failed:\n%s", name, n, &got)
			}
		}
	}
}

// explore reads a bounded part of any bytes, past their checksums. It returns an error that blames anything but the file.
func explore(ctx context.Context, data []byte) (unexpected error) {
	check := func(err error) bool {
		expected := func(kind error) bool { return errors.Is(err, kind) }
		if err != nil && !slices.ContainsFunc([]error{fault.ErrCorrupt, fault.ErrUnsupported, fault.ErrLimit}, expected) {
			unexpected = err
		}
		return err == nil
	}
	container, err := openWith(ctx, source.Memory("damaged", data), hdf5.Options{BlockSize: 1 << 10, IgnoreChecksums: true})
	for paths, i := []string{""}, 0; err == nil && i < min(len(paths), 8); i++ {
		if group, err := container.Group(ctx, paths[i]); check(err) {
			for _, child := range group.Groups {
				paths = append(paths, paths[i]+"/"+child)
			}
			for _, array := range group.Arrays {
				check(sample(ctx, array))
			}
		}
	}
	check(err)
	return unexpected
}

// sample reads the first, the middle and the last chunk, if they are small.
func sample(ctx context.Context, a *format.Array) error {
	if a.Unsupported != nil || slices.Contains(a.Shape, 0) {
		return a.Unsupported
	}
	for half := range 3 {
		index := make([]int, len(a.Shape))
		for d := range index {
			index[d] = (a.Shape[d] - 1) / a.ChunkShape[d] / 2 * half
		}
		_, err := a.Chunks.Locate(ctx, index)
		if err == nil && product(a.ChunkShape)*max(a.Element.Size, 1) < 1<<14 {
			_, err = readChunk(ctx, a, index)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", a.Name, err)
		}
	}
	return nil
}

func TestRandomDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range fixtureNames("*") {
		data := fixture(name)
		for round := 0; round < 100 && path.Ext(name) != ".txt"; round++ {
			damaged := slices.Clone(data)
			for range 1 + len(data)/2000 {
				damaged[random.IntN(len(data))] = [...]byte{0, 1, 0xff, byte(random.Uint32())}[random.IntN(4)]
			}
			if err := explore(t.Context(), damaged); err != nil {
				t.Fatalf("%s, round %d: %v", name, round, err)
			}
		}
	}
}

func FuzzClassic(f *testing.F) {
	for _, name := range fixtureNames("cdf*.nc") {
		f.Add(fixture(name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := explore(t.Context(), data); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzHDF5 overwrites parts of a fixture. The files themselves are too large to be inputs, and as
// their addresses are absolute, to insert or remove a byte would only ever spoil all that follows.
//
//	edit: | offset: 3 bytes | length - 1, modulo 8: 1 byte | the new bytes |
func FuzzHDF5(f *testing.F) {
	var files [][]byte
	for i, name := range append(fixtureNames("*.h5"), "netcdf4.nc", "unfilled.nc", "compressed.nc") {
		files = append(files, fixture(name))
		f.Add(uint8(i), []byte("\x00\x04\x00\x00\x01"))
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		data := slices.Clone(files[int(which)%len(files)])
		for len(edits) > 4 {
			head := binary.LittleEndian.Uint32(edits)
			n := min(int(head>>24%8)+1, len(edits)-4)
			copy(data[int(head&0xffffff)%len(data):], edits[4:4+n])
			edits = edits[4+n:]
		}
		if err := explore(t.Context(), data); err != nil {
			t.Fatal(err)
		}
	})
}

// openWith opens a file whose metadata is read in blocks of another size.
func openWith(ctx context.Context, file source.File, options hdf5.Options) (format.Container, error) {
	head, size, err := file.ReadHead(ctx, options.BlockSize)
	if err != nil {
		return nil, err
	}
	options.Cache = cache.Private()
	return open(ctx, &format.Sample{File: file, Head: head, Size: size}, options, nil)
}
