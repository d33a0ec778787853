package zarr

import (
	"context"
	"encoding/binary"
	"io"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// wholeShard is sharding as a stage, for where other codecs come before or after
// it, so that an inner chunk cannot be read alone. Text comes out as codec.VarLen.
type wholeShard struct {
	*sharding
	spec  chunkSpec
	cells int
	inner *codec.Chain
}

func parseWholeShard(config jsondoc.Value, spec chunkSpec) (codec.Stage, error) {
	if spec.filtered {
		return nil, unsupported("a filter before the codec %q is not supported", shardingName)
	}
	s := &wholeShard{spec: spec}
	var err error
	if s.cells, err = codec.CountCells(spec.shape, spec.Size); err != nil {
		return nil, err
	}
	if s.sharding, err = parseSharding(config, &spec); err != nil {
		return nil, err
	}
	stages, err := stagesV3(config.Get("codecs"), spec)
	if err != nil {
		return nil, err
	}
	s.inner, err = codec.NewChain(spec.shape, spec.Size, stages...)
	return s, err
}

func (*wholeShard) Name() string        { return "whole shards" }
func (*wholeShard) EncodedSize(int) int { return codec.Varies }

// MaxEncodedSize allows as much again for the gaps that rewriting chunks may leave.
func (s *wholeShard) MaxEncodedSize(int) int64 {
	_, limit := s.inner.StoredSize()
	return 2*int64(s.chunks)*int64(limit) + s.indexBytes
}

func (s *wholeShard) Decode(dst, src []byte) (int, error) {
	if s.spec.Class == format.VarText {
		return s.decodeText(dst, src)
	}
	size := s.spec.Size
	if s.cells*size > len(dst) {
		return 0, io.ErrShortBuffer
	}
	return s.cells * size, s.eachRow(src, func(cursor format.Cursor, from, to, n int) error {
		row := dst[to*size:][:n*size]
		if cursor == nil {
			clear(row)
			for at := 0; at < len(row) && len(s.spec.fill) > 0; at += size {
				copy(row[at:], s.spec.fill)
			}
			return nil
		}
		cells, err := cursor.Cells(from, n, row)
		copy(row, cells)
		return err
	})
}

func (s *wholeShard) decodeText(dst, src []byte) (int, error) {
	size := 4 + 4*s.cells
	if size > len(dst) {
		return 0, io.ErrShortBuffer
	}
	all, fill := make([]string, s.cells), []string{string(s.spec.fill)}
	err := s.eachRow(src, func(cursor format.Cursor, from, to, n int) (err error) {
		var row []string
		if cursor == nil {
			row = slices.Repeat(fill, n)
		} else if row, err = cursor.Strings(from, n); err != nil {
			return err
		}
		for _, text := range row {
			if size += len(text); size > len(dst) {
				return io.ErrShortBuffer
			}
		}
		copy(all[to:], row)
		return nil
	})
	if err != nil {
		return 0, err
	}
	out := binary.LittleEndian.AppendUint32(dst[:0], uint32(len(all)))
	for _, text := range all {
		out = append(binary.LittleEndian.AppendUint32(out, uint32(len(text))), text...)
	}
	return len(out), nil
}

// A rowCopier moves n cells from a place in an inner chunk to a place in the shard.
// The cursor is nil if the chunk is absent.
type rowCopier func(cursor format.Cursor, from, to, n int) error

func (s *wholeShard) eachRow(src []byte, copyRow rowCopier) error {
	offset, err := s.indexOffset(int64(len(src)))
	if err != nil {
		return err
	}
	index, err := s.decodeIndex(context.Background(), src[offset:][:s.indexBytes], int64(len(src)))
	for chunk := 0; chunk < s.chunks && err == nil; chunk++ {
		err = s.copyChunk(src, &index, chunk, copyRow)
	}
	return err
}

func (s *wholeShard) copyChunk(src []byte, index *shardIndex, chunk int, copyRow rowCopier) error {
	place, present, err := index.find(chunk)
	if err != nil {
		return err
	}
	var cursor format.Cursor
	if present {
		if cursor, err = s.inner.Open(context.Background(), codec.Bytes(src[place.offset:][:place.length]), nil); err != nil {
			return err
		}
		defer cursor.Close()
	}
	width := 1
	if len(s.chunkShape) > 0 {
		width = s.chunkShape[len(s.chunkShape)-1]
	}
	for from, to := range s.rowStarts(chunk, width) {
		if err := copyRow(cursor, from, to, width); err != nil {
			return err
		}
	}
	return nil
}

// rowStarts yields the number of each row's first cell, in an inner chunk and in the shard.
func (s *wholeShard) rowStarts(chunk, width int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; from < s.cells/s.chunks; from += width {
			to, stride, outer, inner := 0, 1, chunk, from
			for dim, length := range slices.Backward(s.chunkShape) {
				to += (outer%s.grid[dim]*length + inner%length) * stride
				stride, outer, inner = stride*s.spec.shape[dim], outer/s.grid[dim], inner/length
			}
			if !yield(from, to) {
				return
			}
		}
	}
}
