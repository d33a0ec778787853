package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/flate"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// An entry's data follows its local header, whose length the directory does not give:
//
//	0          4        26            28             30
//	| PK\3\4   | ...    | name length | extra length | name | extra | data
const (
	localHeaderMagic  = "PK\x03\x04"
	localHeaderBytes  = 30
	usualExtraBytes   = 64
	encryptedFlag     = 1
	bestDeflateRatio  = 1032
	deflatedReadBytes = 4 << 20  // at a time
	reinflatedBytes   = 16 << 10 // an entry up to this size is inflated for each read, and needs no copy
)

// zipEntry is a File in an archive.
type zipEntry struct {
	store  *zipStore
	key    string
	header *zip.File
	start  atomic.Int64 // of the data in the archive, or 0 if not yet known
}

// Size also checks that the entry can be read, and that its sizes are possible.
func (e *zipEntry) Size(context.Context) (int64, error) {
	stored, size := e.header.CompressedSize64, e.header.UncompressedSize64
	switch method := e.header.Method; {
	case e.header.Flags&encryptedFlag != 0:
		return 0, fault.New(fault.ErrUnsupported, "%s is encrypted; unzip it first", e.Name())
	case method != zip.Store && method != zip.Deflate:
		return 0, fault.New(fault.ErrUnsupported, "%s uses zip compression method %d, not deflate; unzip it first", e.Name(), method)
	case stored > uint64(e.store.size), method == zip.Store && size != stored, size/bestDeflateRatio > stored:
		return 0, e.damaged("its sizes are impossible")
	}
	return int64(size), nil
}

func (e *zipEntry) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	size, err := e.Size(ctx)
	if err != nil {
		return err
	}
	if err := checkRange(e.Name(), offset, len(dst), size); err != nil {
		return err
	}
	if e.header.Method == zip.Store {
		return e.readStored(ctx, dst, offset)
	}
	if size <= reinflatedBytes || int64(len(dst)) == size {
		inflated, err := e.ReadAll(ctx, slices.Clip(dst), size)
		if err == nil {
			copy(dst, inflated[offset:])
		}
		return err
	}
	type cacheKey struct {
		store *byte
		entry string
	}
	load := func(w io.Writer) (string, error) { return "", e.inflateTo(ctx, w, size) }
	return e.store.inflated.use(ctx, cacheKey{e.store.identity, e.key}, load, func(inflated *whole) error {
		_, err := inflated.readUpTo(dst, offset)
		return err
	})
}

func (e *zipEntry) ReadAll(ctx context.Context, buf []byte, limit int64) ([]byte, error) {
	size, err := e.Size(ctx)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, tooLarge(e.Name(), limit)
	}
	buf = sized(buf, size)
	if e.header.Method != zip.Store {
		err = e.inflateTo(ctx, bytes.NewBuffer(buf[:0]), size)
	} else if err = e.readStored(ctx, buf, 0); err == nil {
		err = e.verify(crc32.ChecksumIEEE(buf))
	}
	if err != nil {
		return nil, err
	}
	return buf, nil
}

func (e *zipEntry) verify(checksum uint32) error {
	if checksum != e.header.CRC32 {
		return e.damaged("its checksum is wrong")
	}
	return nil
}

// readStored reads the entry's bytes as they are in the archive.
func (e *zipEntry) readStored(ctx context.Context, dst []byte, offset int64) error {
	if start := e.start.Load(); start != 0 {
		return e.store.archive.ReadAt(ctx, dst, start+offset)
	}
	_, err := e.header.DataOffset()
	at, _ := errors.AsType[headerOffset](err)
	if err := checkRange(e.store.Name(), int64(at), localHeaderBytes, e.store.size); err != nil {
		return err
	}
	length := localHeaderBytes
	if e.Remote() && offset == 0 { // save a round trip
		length += len(e.header.Name) + usualExtraBytes + len(dst)
	}
	block := make([]byte, min(int64(length), e.store.size-int64(at)))
	if err := e.store.archive.ReadAt(ctx, block, int64(at)); err != nil {
		return err
	}
	if !bytes.HasPrefix(block, []byte(localHeaderMagic)) {
		return e.damaged("its header is missing")
	}
	skip := localHeaderBytes + int(binary.LittleEndian.Uint16(block[26:])) + int(binary.LittleEndian.Uint16(block[28:]))
	e.start.Store(int64(at) + int64(skip))
	if offset == 0 && skip+len(dst) <= len(block) {
		copy(dst, block[skip:])
		return nil
	}
	return e.readStored(ctx, dst, offset)
}

var inflaters sync.Pool // of flate readers

// inflateTo writes the entry's content, which must have its declared size.
func (e *zipEntry) inflateTo(ctx context.Context, w io.Writer, size int64) error {
	if size > limits.ChunkBytes {
		return tooLarge(e.Name(), limits.ChunkBytes)
	}
	var at int64
	var failed error // a read or a write, which is no fault of the entry's
	stored := int64(e.header.CompressedSize64)
	deflated := io.LimitReader(readerFunc(func(p []byte) (int, error) {
		if failed = e.readStored(ctx, p, at); failed != nil {
			return 0, failed
		}
		at += int64(len(p))
		return len(p), nil
	}), stored)
	inflater, ok := inflaters.Get().(io.ReadCloser)
	if !ok {
		inflater = flate.NewReader(nil)
	}
	defer inflaters.Put(inflater)
	checksum := crc32.NewIEEE()
	err := inflater.(flate.Resetter).Reset(bufio.NewReaderSize(deflated, int(min(stored, deflatedReadBytes))), nil)
	if err == nil {
		_, err = io.CopyN(writerFunc(func(p []byte) (int, error) {
			n, err := io.MultiWriter(w, checksum).Write(p)
			failed = cmp.Or(failed, err, ctx.Err())
			return n, failed
		}), inflater, size)
	}
	switch {
	case failed != nil:
		return failed
	case err != nil:
		return e.damaged(err.Error())
	}
	if extra, _ := inflater.Read(make([]byte, 1)); extra > 0 {
		return e.damaged("it inflates past its declared size")
	}
	return e.verify(checksum.Sum32())
}

func (e *zipEntry) damaged(why string) error {
	return fault.New(fault.ErrCorrupt, "the zip entry %s is damaged: %s", e.Name(), why)
}

func (e *zipEntry) ReadHead(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, e, head, n)
}

func (e *zipEntry) ReadTail(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, e, tail, n)
}

func (e *zipEntry) Release()     {} // the archive's descriptor serves the other entries too
func (e *zipEntry) Name() string { return joinKey(e.store.Name(), e.key) }
func (e *zipEntry) Remote() bool { return e.store.Remote() }
