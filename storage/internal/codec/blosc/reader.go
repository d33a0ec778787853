package blosc

import (
	"slices"

	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/internal/codec/shuffle"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const (
	// A frame up to smallFrame costs less in one read than in two.
	smallFrame = 32 << 10
	// headBytes of a larger one nearly always hold all the blocks' offsets.
	headBytes = 1 << 10
	// maxRatio is beyond any of the compressors.
	maxRatio = 1 << 16
)

// Reader reads one frame at a time. Its zero value is ready to Open.
type Reader struct {
	header
	src    format.Encoded
	whole  []byte // the frame, if it was read at once
	starts []int  // of each block
	bounds []int  // starts in order, then the frame's end

	block  int            // the one in planes, or -1
	planes shuffle.Planes // in the buffers below, or in src's own memory

	stored, inflated, regrouped pool.Buffer
}

// Open reads a frame's header and the offsets of its blocks. Close r even if it fails.
func (r *Reader) Open(src format.Encoded) error {
	r.src, r.block, r.whole = src, -1, nil
	size, n := src.Size(), headBytes
	if size <= smallFrame {
		n = int(size)
	}
	head, err := r.fetch(0, n)
	if err != nil {
		return err
	}
	if size <= smallFrame {
		r.whole = head
	}
	if r.header, err = parseHeader(head, size); err != nil || r.has(flagRaw) {
		return err
	}
	return r.readOffsets(head)
}

func (r *Reader) readOffsets(head []byte) (err error) {
	end := headerBytes + 4*r.blocks()
	if end > len(head) {
		if head, err = r.fetch(0, end); err != nil {
			return err
		}
	}
	r.starts = r.starts[:0]
	for at := headerBytes; at < end; at += 4 {
		start := length(head[at:])
		if start < end || start >= r.frameBytes {
			return corrupt("block %d starts at %d, outside the frame", len(r.starts), start)
		}
		r.starts = append(r.starts, start)
	}
	// A writer with several threads stores blocks as they finish.
	r.bounds = append(append(r.bounds[:0], r.starts...), r.frameBytes)
	slices.Sort(r.bounds)
	return nil
}

// Len is the number of bytes that the frame decodes to.
func (r *Reader) Len() int { return r.decoded }

// Name is the frame's compressor as users know it, such as "Blosc-LZ4".
func (r *Reader) Name() string { return r.name }

// Read returns n bytes from an offset, which must lie within Len: written to
// buf, or as a view. It also returns how many bytes it had to decode for them.
func (r *Reader) Read(offset, n int, buf []byte) (data []byte, decoded int, err error) {
	if r.has(flagRaw) {
		if r.whole != nil {
			return r.whole[headerBytes+offset:][:n], n, nil
		}
		data, err = r.src.Slice(int64(headerBytes+offset), n, buf)
		return data, n, err
	}
	for dst := buf[:n]; len(dst) > 0; {
		block, within := offset/r.blockSize, offset%r.blockSize
		size := min(r.blockSize, r.decoded-block*r.blockSize)
		if block != r.block {
			r.block = -1
			if err := r.load(block, size); err != nil {
				return nil, decoded, err
			}
			r.block, decoded = block, decoded+size
		}
		part := min(len(dst), size-within)
		if view, ok := r.planes.View(within, part); ok && part == n {
			return view, decoded, nil
		}
		r.planes.Read(dst[:part], within)
		dst, offset = dst[part:], offset+part
	}
	return buf[:n], decoded, nil
}

// load decompresses a block of size bytes into r.planes.
func (r *Reader) load(block, size int) error {
	start := r.starts[block]
	next, _ := slices.BinarySearch(r.bounds, start+1)
	stored, err := r.fetch(start, r.bounds[next]-start)
	if err != nil {
		return err
	}
	if size/maxRatio > len(stored) {
		return corrupt("a block of %d bytes cannot decode to %d", len(stored), size)
	}
	streams := r.streams(size)
	if size%streams != 0 {
		return corrupt("a block of %d bytes does not split into %d streams", size, streams)
	}
	streamsArePlanes := streams > 1 && r.shufflesBytes()
	out := r.inflated.Take(size)
	r.planes.Reset()
	for i := range streams {
		room := out[i*size/streams:][:size/streams]
		var stream []byte
		if stream, stored, err = r.nextStream(room, stored); err != nil {
			return err
		}
		switch {
		case streamsArePlanes:
			r.planes.Add(stream)
		case streams == 1:
			out = stream
		case &stream[0] != &room[0]:
			copy(room, stream)
		}
	}
	switch {
	case streamsArePlanes:
	case r.shufflesBytes():
		r.planes.Split(out, r.typeSize)
	case r.shufflesBits(size):
		planes := r.regrouped.Take(size)
		shuffle.BitsToPlanes(planes, out, r.typeSize)
		r.planes.Split(planes, r.typeSize)
	default:
		r.planes.Add(out)
	}
	return nil
}

// nextStream decodes the first stream of stored into room, or returns it in place if it is raw.
func (r *Reader) nextStream(room, stored []byte) (stream, rest []byte, err error) {
	if len(stored) < 4 || length(stored) < 0 || length(stored) > len(stored)-4 {
		return nil, nil, corrupt("a stream runs past the end of its block")
	}
	end := 4 + length(stored)
	stream, rest = stored[4:end], stored[end:]
	if len(stream) == len(room) {
		return stream, rest, nil
	}
	n, err := r.decompress(room, stream)
	if err != nil {
		return nil, nil, corrupt("%v", err)
	}
	if n != len(room) {
		return nil, nil, corrupt("a stream decodes to %d bytes instead of %d", n, len(room))
	}
	return room, rest, nil
}

// fetch returns stored bytes, which last until the next fetch.
func (r *Reader) fetch(offset, n int) ([]byte, error) {
	if r.whole != nil {
		return r.whole[offset : offset+n], nil
	}
	// Blocks differ in length. Room for the longest saves changing buffers.
	room := max(n, min(r.frameBytes, r.blockSize+4*maxStreams))
	return r.src.Slice(int64(offset), n, r.stored.Take(room)[:n])
}

// Close returns the buffers for reuse. The Reader can then open another frame.
func (r *Reader) Close() {
	r.header, r.src, r.whole = header{}, nil, nil
	r.planes.Reset()
	r.stored.Release()
	r.inflated.Release()
	r.regrouped.Release()
}
