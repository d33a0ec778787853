package arrowipc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// The library decodes a batch whole, and tells neither where it is nor its length
// before that. So this file reads those few numbers from the metadata:
//
//	stream:  schema message, then dictionary and batch messages, then [FF FF FF FF] 00 00 00 00
//	message: [FF FF FF FF] | size, int32 | Message flatbuffer | body
//	file:    "ARROW1" | padding | stream | Footer flatbuffer | its size, int32 | "ARROW1"
const (
	fileMagic    = "ARROW1"
	continuation = "\xff\xff\xff\xff"

	// Slots in flatbuffer tables.
	messageKind, messageHeader, messageBodyLength = 6, 8, 10
	batchLength                                   = 4
	dictionaryID, dictionaryIsDelta               = 4, 8
	footerBatches                                 = 10

	footerBlockBytes = 24 // offset, int64 | metadata size, int32 | padding | body size, int64

	endOfStream, schemaMessage, dictionaryMessage, batchMessage = 0, 1, 2, 3
)

// message is where a message is, and what it holds.
type message struct {
	offset, size int64
	kind         byte

	rows    int64 // of a batch
	id      int64 // of a dictionary
	isDelta bool
}

// batch is a record batch.
type batch struct {
	message
	// needs is the messages of a stream that it is decoded with: the schema and the dictionaries in force.
	needs []message
}

func rootTable(buffer []byte) flatbuffers.Table {
	return flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}
}

func readMetadata(r *part.Reader, offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > limits.MetadataBytes || size > r.Size()-offset {
		return nil, fmt.Errorf("%d bytes at offset %d are outside the file", size, offset)
	}
	buffer := make([]byte, size)
	_, err := r.ReadAt(buffer, offset)
	return buffer, err
}

func readMessage(r *part.Reader, offset int64) (message, error) {
	m, at := message{offset: offset}, offset+4
	word, err := readMetadata(r, offset, 4)
	if err == nil && string(word) == continuation {
		word, err = readMetadata(r, at, 4)
		at += 4
	}
	if err != nil || binary.LittleEndian.Uint32(word) == 0 {
		return m, err
	}
	metadata, err := readMetadata(r, at, int64(binary.LittleEndian.Uint32(word)))
	if err != nil {
		return m, err
	}
	at += int64(len(metadata))
	root := rootTable(metadata)
	body := root.GetInt64Slot(messageBodyLength, 0)
	m.kind, m.size = root.GetByteSlot(messageKind, 0), at-offset+body
	header, present := child(root, messageHeader)
	if !present {
		return m, fmt.Errorf("the message at offset %d has no header", offset)
	}
	check := newVerifier(metadata)
	check.vector(root, messagePairs)
	switch m.kind {
	case schemaMessage:
		check.schema(header)
	case batchMessage:
		check.batch(header)
		m.rows = header.GetInt64Slot(batchLength, 0)
	case dictionaryMessage:
		if entries, present := child(header, dictionaryBatch); present {
			check.batch(entries)
		}
		m.id, m.isDelta = header.GetInt64Slot(dictionaryID, 0), header.GetBoolSlot(dictionaryIsDelta, false)
	}
	if m.kind == endOfStream || body < 0 || body > r.Size()-at || m.rows < 0 || m.rows > limits.ChunkBytes {
		return m, fmt.Errorf("the message at offset %d declares %d rows in %d bytes", offset, m.rows, body)
	}
	return m, check.err()
}

func indexStream(r *part.Reader) ([]batch, error) {
	var batches []batch
	var needs []message
	for offset := int64(0); offset < r.Size(); {
		m, err := readMessage(r, offset)
		switch {
		case err != nil:
			return nil, err
		case m.kind == endOfStream && r.Size()-offset > 64:
			return nil, errors.New("more data follows the end of its stream")
		case m.kind == endOfStream:
			return batches, nil
		case m.kind == batchMessage:
			batches = append(batches, batch{m, needs})
		case m.kind == dictionaryMessage && !m.isDelta:
			replaced := func(old message) bool { return old.kind == dictionaryMessage && old.id == m.id }
			needs = append(slices.DeleteFunc(slices.Clone(needs), replaced), m)
		default:
			needs = append(needs, m)
		}
		offset += m.size
	}
	return batches, nil
}

func indexFile(r *part.Reader) ([]batch, error) {
	end := r.Size() - int64(len(fileMagic)) - 4
	word, err := readMetadata(r, end, 4)
	if err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(word))
	footer, err := readMetadata(r, end-size, size)
	if err != nil {
		return nil, err
	}
	root, check := rootTable(footer), newVerifier(footer)
	if schema, present := child(root, footerSchema); present {
		check.schema(schema)
	}
	var batches []batch
	for _, list := range [...]struct {
		slot flatbuffers.VOffsetT
		kind byte
	}{{footerDictionaries, dictionaryMessage}, {footerBatches, batchMessage}} {
		start, n := check.vector(root, list.slot)
		for i := range flatbuffers.UOffsetT(n) {
			m, err := readMessage(r, root.GetInt64(start+i*footerBlockBytes))
			switch {
			case err != nil:
				return nil, err
			case m.kind != list.kind:
				return nil, fmt.Errorf("the message at offset %d is not what the footer says", m.offset)
			case m.kind == batchMessage:
				batches = append(batches, batch{message: m})
			}
		}
	}
	return batches, check.err()
}
