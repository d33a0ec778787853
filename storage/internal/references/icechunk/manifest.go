package icechunk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"net/url"
	"sort"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// The fields of Manifest, ArrayManifest and ChunkRef.
const (
	manifestArrays, manifestDictionary, manifestCompression = 1, 2, 3
	entryNode, entryRefs                                    = 0, 1

	chunkIndex, chunkInline, chunkOffset, chunkLength, chunkFile    = 0, 1, 2, 3, 4
	chunkLocation, chunkETag, chunkWritten, chunkCompressedLocation = 5, 6, 7, 8
)

const (
	locationBytes = 1 << 20   // the most that one decompresses to
	decoderBytes  = 256 << 10 // about what their decoder holds
)

// manifest is searched where it lies, so a chunk costs no more for being one of millions.
type manifest struct {
	table
	locations *zstd.Decoder // nil if they have no dictionary
}

func (s *snapshot) load(ctx context.Context, id string, h *cache.Handle[*manifest]) error {
	charge := func(n int64) error { return h.Charge(n, "a manifest of "+s.Name()) }
	stored, err := s.Range(ctx, source.Target{Location: "manifests/" + id, Own: true}, 0, format.WholeFile)
	if err != nil {
		return err
	}
	m := new(manifest)
	if m.table, err = readFile(ctx, stored.File, manifestFile, charge); err != nil {
		return err
	}
	h.Value = m
	dictionary := m.items(manifestDictionary, 1)
	if len(dictionary) == 0 {
		return nil
	}
	with := zstd.WithDecoderDicts(dictionary)
	if !bytes.HasPrefix(dictionary, []byte("\x37\xa4\x30\xec")) {
		with = zstd.WithDecoderDictRaw(0, dictionary)
	}
	if m.locations, err = zstd.NewReader(nil, with, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(locationBytes)); err != nil {
		return damaged(stored.File.Name(), err)
	}
	return charge(decoderBytes)
}

// find returns the reference of an array's chunk. Arrays are in order of id, and their references of index.
func (m *manifest) find(node []byte, index []int) (ref table, found bool) {
	arrays := m.tables(manifestArrays)
	at, found := sort.Find(arrays.count, func(i int) int { return bytes.Compare(node, arrays.get(i).fixed(entryNode, nodeIDBytes)) })
	if !found {
		return ref, false
	}
	refs := arrays.get(at).tables(entryRefs)
	at, found = sort.Find(refs.count, func(i int) int {
		stored := refs.get(i).items(chunkIndex, 4)
		for d, position := range index {
			if order := cmp.Compare(int64(position), int64(binary.LittleEndian.Uint32(stored[4*d:]))); order != 0 {
				return order
			}
		}
		return 0
	})
	if found {
		ref = refs.get(at)
	}
	return ref, found
}

// interpret reads a reference that is inline, native or virtual.
func (s *snapshot) interpret(ctx context.Context, m *manifest, ref table) (format.Chunk, error) {
	if data := ref.items(chunkInline, 1); data != nil {
		return format.Chunk{Inline: bytes.Clone(data), Length: int64(len(data))}, nil
	}
	offset, length := ref.GetInt64Slot(slot(chunkOffset), 0), ref.GetInt64Slot(slot(chunkLength), 0)
	if length < 0 {
		return format.Chunk{}, damaged(s.Name(), "a chunk has an impossible length")
	}
	if id := ref.fixed(chunkFile, idBytes); id != nil {
		return s.Range(ctx, source.Target{Location: "chunks/" + spell(id), Own: true}, offset, length)
	}
	location, err := m.location(ref)
	if err != nil {
		return format.Chunk{}, fault.New(fault.ErrCorrupt, "a location in a manifest of %s cannot be read: %v", s.Name(), err)
	}
	if location, err = s.repository.expand(location); err != nil {
		return format.Chunk{}, err
	}
	// Every location is a URL with escapes, where Ravel takes a bucket's keys as they are.
	if key, err := url.PathUnescape(location); err == nil && !strings.HasPrefix(location, "http") && !strings.HasPrefix(location, "file:") {
		location = key
	}
	target := source.Target{Location: location, ETag: ref.text(chunkETag), Written: int64(ref.GetUint32Slot(slot(chunkWritten), 0))}
	return s.Range(ctx, target, offset, length)
}

func (m *manifest) location(ref table) (string, error) {
	switch compressed, method := ref.items(chunkCompressedLocation, 1), m.GetByteSlot(slot(manifestCompression), 1); {
	case compressed == nil:
		return ref.text(chunkLocation), nil
	case method == 0:
		return string(compressed), nil
	case method == 1 && m.locations != nil:
		location, err := m.locations.DecodeAll(compressed, nil)
		return string(location), err
	}
	return "", errors.New("its compression is unknown, or has no dictionary")
}
