// Package zarr writes a Zarr store, of version 2 or 3, with consolidated metadata.
package zarr

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/ravelsql/ravel/internal/data/compress"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/output/export/encode"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Codec is how chunks are compressed.
type Codec string

// The codecs.
const (
	Zstd  Codec = "zstd"
	Blosc Codec = "blosc" // with LZ4, after a byte shuffle
	None  Codec = "none"
)

// Store is an encode.Store in a folder.
type Store struct {
	folder  string
	version int
	codec   Codec
	lanes   []lane
}

type lane struct {
	compressor compress.Compressor
	whole, out []byte
	texts      []string
}

// New returns a store that some number of workers write in an empty folder.
func New(folder string, version int, codec Codec, workers int) *Store {
	return &Store{folder: folder, version: version, codec: codec, lanes: make([]lane, workers)}
}

// Format implements encode.Store.
func (*Store) Format() encode.Format { return encode.Zarr }

// Finish implements encode.Store.
func (*Store) Finish() error { return nil }

// Write implements encode.Store.
func (s *Store) Write(worker int, a *encode.Array, cells encode.Cells) error {
	lane, data, width := &s.lanes[worker], cells.Numbers, widthOf(a)
	if a.Stored == types.String {
		lane.whole = compress.AppendTexts(lane.whole[:0], encode.Padded(&lane.texts, cells.Texts, []string{""}, cells.Shape, a.Chunk))
		data = lane.whole
	} else {
		data = encode.Padded(&lane.whole, data, make([]byte, width), cells.Shape, a.Chunk)
	}
	switch s.codec {
	case Zstd:
		lane.out = lane.compressor.Zstd(lane.out[:0], data, 1)
		data = lane.out
	case Blosc:
		lane.out = lane.compressor.Blosc(lane.out[:0], data, compress.Blosc{Shuffle: width})
		data = lane.out
	}
	return s.put(filepath.Join(a.Name, s.key(cells.Corner, a.Chunk)), data)
}

func widthOf(a *encode.Array) int {
	if a.Stored == types.String {
		return 1
	}
	return scratch.Width(a.Stored)
}

// key returns "c/1/2" in version 3, and "1.2" in version 2.
func (s *Store) key(corner, chunk []int) string {
	key, separator := "c", "/"
	if s.version == 2 {
		if key, separator = "", "."; len(corner) == 0 {
			return "0"
		}
	}
	for d, at := range corner {
		if key != "" {
			key += separator
		}
		key += strconv.Itoa(at / chunk[d])
	}
	return key
}

// put writes a new file. One that exists is an error: two names may differ only in letter case.
func (s *Store) put(key string, data []byte) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	path := filepath.Join(s.folder, key)
	file, err := os.OpenFile(path, flags, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			file, err = os.OpenFile(path, flags, 0o666)
		}
	}
	if err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}
