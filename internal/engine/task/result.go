package task

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"hash"
	"hash/crc32"
	"io"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// A result is an Arrow IPC stream and a seal, since a stream that is cut short between records is still valid:
//
//	| Arrow IPC stream | seal, as JSON | length of the seal: 4 | checksum of all that precedes: 4 |
//
// The numbers are little-endian.
const footerBytes = 8

// newChecksum is a CRC-32 that has a byte in it already. The four 0xff that start a
// stream would empty a new one, which would then not notice any zeros put after them.
func newChecksum() hash.Hash32 {
	sum := crc32.NewIEEE()
	sum.Write([]byte{1})
	return sum
}

// Seal says whose a result is, and what it was made from.
type Seal struct {
	Query string `json:"query"`
	Task  int    `json:"task"`
	// Shared holds, by task, the checksum of each shared result that went into this one.
	Shared   map[int]uint32 `json:"shared,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
}

// Write writes the records of a plan that Exact has wrapped. Only if they all
// come does it call seal, with their checksum, and make the result a valid one.
func Write(w io.Writer, records array.RecordReader, seal func(checksum uint32) Seal) error {
	sum := newChecksum()
	out := bufio.NewWriter(io.MultiWriter(sum, w))
	stream := ipc.NewWriter(out, ipc.WithSchema(records.Schema()))
	var err error
	for err == nil && records.Next() {
		err = stream.Write(records.RecordBatch())
	}
	if records.Err() != nil {
		return records.Err()
	}
	if err == nil {
		err = stream.Close()
	}
	if err == nil {
		err = out.Flush()
	}
	if err == nil {
		tail, _ := json.Marshal(seal(sum.Sum32())) // it has nothing that JSON cannot hold
		tail = binary.LittleEndian.AppendUint32(tail, uint32(len(tail)))
		_, err = w.Write(binary.LittleEndian.AppendUint32(tail, crc32.Update(sum.Sum32(), crc32.IEEETable, tail)))
	}
	if err != nil {
		return fault.New(fault.ErrIO, "cannot write the task's result: %w", err)
	}
	return nil
}

var errDamaged = fault.New(fault.ErrCorrupt, "it is truncated or damaged")

// verify reads a whole result, and returns its seal if every byte is as it was written.
func verify(r io.ReadSeeker) (seal Seal, err error) {
	size, err := r.Seek(0, io.SeekEnd)
	if err != nil {
		return seal, unreadable(err)
	}
	if size < footerBytes {
		return seal, errDamaged
	}
	sum, footer := newChecksum(), make([]byte, footerBytes)
	if _, err = r.Seek(0, io.SeekStart); err == nil {
		_, err = io.CopyN(sum, r, size-4)
	}
	if err == nil {
		err = readAt(r, footer, size-footerBytes)
	}
	if err != nil {
		return seal, unreadable(err)
	}
	length := int64(binary.LittleEndian.Uint32(footer))
	if binary.LittleEndian.Uint32(footer[4:]) != sum.Sum32() || length > size-footerBytes {
		return seal, errDamaged
	}
	text := make([]byte, length)
	if err := readAt(r, text, size-footerBytes-length); err != nil {
		return seal, unreadable(err)
	}
	if json.Unmarshal(text, &seal) != nil {
		return seal, errDamaged
	}
	return seal, nil
}

func readAt(r io.ReadSeeker, dst []byte, offset int64) (err error) {
	if _, err = r.Seek(offset, io.SeekStart); err == nil {
		_, err = io.ReadFull(r, dst)
	}
	return err
}

func unreadable(err error) error { return fault.New(fault.ErrIO, "%w", err) }
