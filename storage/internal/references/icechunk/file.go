package icechunk

import (
	"bytes"
	"context"
	"encoding/base32"
	"errors"
	"io"
	"runtime"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/pages"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Every file of metadata is a header and a FlatBuffer:
//
//	magic, 12 bytes | writer's name, 24 | specification | type of file | compression | payload
const (
	magic       = "ICE\U0001F9CACHUNK"
	headerBytes = 39

	snapshotFile, manifestFile, repoFile = 1, 2, 6

	idBytes, nodeIDBytes = 12, 8
)

// spell returns an object's id as it is in names.
func spell(id []byte) string {
	return base32.NewEncoding(crockford).WithPadding(base32.NoPadding).EncodeToString(id)
}

const crockford = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

var errForeign = errors.New("is not a file of Icechunk")

// readFile returns a file's root. Charge is told of memory before it is taken; without it, the file is metadata.
func readFile(ctx context.Context, file source.File, kind byte, charge func(int64) error) (_ table, err error) {
	limit := int64(limits.ManifestBytes)
	if charge == nil {
		limit, charge = limits.MetadataBytes, func(int64) error { return nil }
	}
	data, err := file.ReadAll(ctx, nil, limit)
	switch {
	case err != nil:
		return table{}, err
	case len(data) < headerBytes || !bytes.HasPrefix(data, []byte(magic)):
		return table{}, fault.New(fault.ErrCorrupt, "%s %w", file.Name(), errForeign)
	}
	switch spec, compression, payload := data[36], data[38], data[headerBytes:]; {
	case spec != 1 && spec != 2:
		err = fault.New(fault.ErrUnsupported, "%s follows version %d of Icechunk's specification, which is not supported", file.Name(), spec)
	case data[37] != kind || compression > 1:
		err = damaged(file.Name(), "its header has the wrong type or compression")
	case compression == 0:
		data, err = payload, charge(int64(len(payload)))
	default:
		data, err = decompress(ctx, file.Name(), payload, limit, charge)
	}
	if err == nil && len(data) < flatbuffers.SizeUOffsetT {
		err = damaged(file.Name(), "it is empty")
	}
	if err != nil {
		return table{}, err
	}
	return table{flatbuffers.Table{Bytes: data[:len(data):len(data)], Pos: flatbuffers.GetUOffsetT(data)}}, nil
}

// decompress tries ever larger buffers, since writers do not state the size.
func decompress(ctx context.Context, name string, payload []byte, limit int64, charge func(int64) error) ([]byte, error) {
	const usualRatio = 14
	for charged := int64(0); ctx.Err() == nil; {
		if charged == limit {
			return nil, fault.New(fault.ErrLimit, "%s decompresses to more than the limit of %d bytes", name, limit)
		}
		size := min(max(2*charged, usualRatio*int64(len(payload))+1), limit)
		if err := charge(size - charged); err != nil {
			return nil, err
		}
		data := pages.Make[byte](int(size))
		switch n, err := codec.Zstd().Decode(data, payload); {
		case err == nil:
			return data[:n], nil
		case !errors.Is(err, io.ErrShortBuffer):
			return nil, damaged(name, err)
		}
		charged = size
	}
	return nil, ctx.Err()
}

func damaged(name string, why any) error {
	return fault.New(fault.ErrCorrupt, "%s is damaged: %v", name, why)
}

// blame is deferred where tables are read. The library answers an offset that is out of bounds with a panic.
func blame(name string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		*err = damaged(name, "an offset or a length in it is invalid")
	default:
		panic(cause)
	}
}

// table is a FlatBuffers table, whose fields go by their numbers in the schema. It is read in place.
type table struct{ flatbuffers.Table }

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

// at returns where a field is, or 0 if it is absent.
func (t table) at(field int) flatbuffers.UOffsetT {
	if offset := t.Offset(slot(field)); offset != 0 {
		return t.Pos + flatbuffers.UOffsetT(offset)
	}
	return 0
}

// fixed returns a struct of n bytes, or nil.
func (t table) fixed(field, n int) []byte {
	if at := t.at(field); at != 0 {
		return t.Bytes[at:][:n]
	}
	return nil
}

// items returns a vector of scalars or structs of some size, or nil.
func (t table) items(field, size int) []byte {
	at := t.at(field)
	if at == 0 {
		return nil
	}
	at = t.Indirect(at)
	return t.Bytes[at+4:][:int64(t.GetUint32(at))*int64(size)]
}

func (t table) text(field int) string { return string(t.items(field, 1)) }

func (t table) child(field int) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.at(field))}}
}

// tables is a vector of them.
type tables struct {
	in    table
	first flatbuffers.UOffsetT
	count int
}

func (t table) tables(field int) tables {
	if t.at(field) == 0 {
		return tables{}
	}
	return tables{t, t.Indirect(t.at(field)) + 4, len(t.items(field, 4)) / 4}
}

func (v tables) get(i int) table {
	_ = v.in.Bytes[v.first:][:4*v.count][4*i] // which checks i
	return table{flatbuffers.Table{Bytes: v.in.Bytes, Pos: v.in.Indirect(v.first + flatbuffers.UOffsetT(4*i))}}
}

// checkTexts refuses tables that share a long text, of which a copy for each would be far larger than the file.
func (v tables) checkTexts(name string, field int) error {
	total := 0
	for i := range v.count {
		if total += len(v.get(i).items(field, 1)); total > limits.MetadataBytes {
			return fault.New(fault.ErrLimit, "%s has more than %d bytes of text", name, limits.MetadataBytes)
		}
	}
	return nil
}
