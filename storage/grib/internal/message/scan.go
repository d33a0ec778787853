package message

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/grib/internal/geometry"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const (
	headerBytes = 4 << 10 // which is enough for most messages' sections before their data
	// Where messages are smaller than this, a server sends them sooner than it answers a request for each.
	smallMessage, remoteBytes = 128 << 10, 2 << 20
	// strayBytes are too few to be a message that has lost its start.
	strayBytes = 32
	// bulletinBytes is more than the lines of text that the GTS puts around a message.
	bulletinBytes = 256
)

// Scanner reads the headers of a file's messages.
type Scanner struct {
	Warnings []string

	file      *format.Sample
	window    []byte
	windowAt  int64
	readAhead int64
	grids     map[string]*geometry.Grid // by the bytes that define them
	fields    []*Field
}

// NewScanner returns a scanner for one goroutine.
func NewScanner(file *format.Sample) *Scanner {
	return &Scanner{file: file, window: file.Head, readAhead: headerBytes, grids: map[string]*geometry.Grid{}}
}

// Start returns the offset of the first message in some bytes, or -1.
func Start(data []byte) int {
	for at := 0; ; at++ {
		i := bytes.Index(data[at:], []byte("GRIB"))
		if i < 0 || at+i+8 > len(data) {
			return -1
		}
		if at += i; data[at+7] == 1 || data[at+7] == 2 {
			return at
		}
	}
}

// All returns every field of the file, or else the offset where it is damaged.
func (s *Scanner) All(ctx context.Context) ([]*Field, error) {
	for at := int64(0); ; {
		start, err := s.Next(ctx, at)
		if err != nil || start == s.file.Size {
			return s.fields, err
		}
		span, err := s.read(ctx, start)
		if err != nil {
			return nil, err
		}
		if err := s.checkEnd(ctx, span); err != nil {
			return nil, err
		}
		if at, s.readAhead = span.End(), headerBytes; s.file.File.Remote() && span.Length < smallMessage {
			s.readAhead = remoteBytes
		}
	}
}

// One returns the fields of the message at an offset.
func (s *Scanner) One(ctx context.Context, offset int64) ([]*Field, error) {
	s.fields = nil
	_, err := s.read(ctx, offset)
	return s.fields, err
}

// Next passes over what may lie between messages, and returns the offset of the next or the file's size.
func (s *Scanner) Next(ctx context.Context, from int64) (int64, error) {
	var gap []byte // without its zeros, which pad
	at := from
	for found := false; !found && at < s.file.Size; {
		data, err := s.bytes(ctx, at, min(max(128, at-from), remoteBytes, s.file.Size-at))
		if err != nil {
			return 0, err
		}
		n := Start(data)
		if found = n >= 0; !found {
			if n = len(data); at+int64(n) < s.file.Size {
				n -= 8 // a message may start there
			}
		}
		if at += int64(n); len(gap) <= bulletinBytes {
			gap = append(gap, bytes.ReplaceAll(data[:n], []byte{0}, nil)...)
		}
	}
	allowed := "\x01\x03\r\n *0123456789N"
	if at < s.file.Size { // at the end, a bulletin's heading is the start of what was lost
		allowed += "ABCDEFGHIJKLMOPQRSTUVWXYZ"
	}
	switch text := strings.TrimLeft(string(gap), allowed); {
	case len(gap) == 0 && !isPadding(from, at) && len(s.Warnings) == 0:
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s has %d zeros at offset %d, where messages may have been lost", s.file.File.Name(), at-from, from))
	case text == "" && len(gap) <= bulletinBytes:
	case at == s.file.Size && text != "" && strings.HasPrefix("GRIB", text[:min(4, len(text))]):
		return 0, s.damaged(from, "is cut short: it has only the start of a message")
	case at == s.file.Size: // as a program leaves when it writes over a longer file
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s ends with %d bytes that are not GRIB, at offset %d", s.file.File.Name(), at-from, from))
	case at-from > strayBytes:
		return 0, s.damaged(from, "is damaged: it has bytes that are not GRIB")
	case len(s.Warnings) == 0:
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s has stray bytes between its messages, first at offset %d", s.file.File.Name(), from))
	}
	return at, nil
}

// isPadding reports whether some zeros only round a message up, as writers do: by a few bytes, or to a whole block.
func isPadding(from, to int64) bool {
	const fewBytes, sector, largestBlock = 128, 512, 32 << 10
	return to-from < fewBytes || to%sector == 0 && to-from < min(to&-to, largestBlock)
}

func (s *Scanner) damaged(offset int64, format string, args ...any) error {
	return fault.New(fault.ErrCorrupt, "%s %s at offset %d", s.file.File.Name(), fmt.Sprintf(format, args...), offset)
}

// bytes returns a part of the file, which stays valid.
func (s *Scanner) bytes(ctx context.Context, offset, n int64) (octets.Section, error) {
	switch {
	case offset < 0 || offset+n > s.file.Size:
		return nil, s.damaged(offset, "is cut short: it lacks %d bytes", n)
	case n > limits.MetadataBytes:
		return nil, fault.New(fault.ErrLimit, "%s has a header at offset %d that is over the limit of %d bytes", s.file.File.Name(), offset, limits.MetadataBytes)
	case offset+n <= int64(len(s.file.Head)):
		return s.file.Head[offset:][:n], ctx.Err()
	case offset < s.windowAt || offset+n > s.windowAt+int64(len(s.window)):
		window := make([]byte, min(max(n, s.readAhead), s.file.Size-offset))
		if err := s.file.File.ReadAt(ctx, window, offset); err != nil {
			return nil, err
		}
		s.window, s.windowAt = window, offset
	}
	return s.window[offset-s.windowAt:][:n], ctx.Err()
}

// read adds the fields of one message.
func (s *Scanner) read(ctx context.Context, offset int64) (span Span, err error) {
	start, err := s.bytes(ctx, offset, 16)
	switch {
	case err != nil:
		return span, err
	case Start(start) != 0:
		return span, s.damaged(offset, "has no message")
	case start.Byte(8) == 1:
		span, err = s.edition1(ctx, Span{offset, start.Uint(5, 3)})
	default:
		span = Span{offset, min(start.Uint(9, 4), 1<<28)<<32 | start.Uint(13, 4)}
		err = s.edition2(ctx, span, start.Byte(7))
	}
	return span, err
}

func (s *Scanner) checkLength(message Span) error {
	if left := s.file.Size - message.Offset; message.Length > left {
		return s.damaged(message.Offset, "is cut short: it has only %d of the %d bytes of the message", left, message.Length)
	}
	return nil
}

func (s *Scanner) checkEnd(ctx context.Context, message Span) error {
	end, err := s.bytes(ctx, message.End()-4, 4)
	if err == nil && string(end) != "7777" {
		return s.damaged(message.Offset, "is damaged: 7777 does not end the message")
	}
	return err
}

func (s *Scanner) add(f *Field) error {
	if len(s.fields) == limits.Fields {
		return fault.New(fault.ErrLimit, "%s has more than the limit of %d fields", s.file.File.Name(), limits.Fields)
	}
	s.fields = append(s.fields, f)
	return nil
}

func (s *Scanner) grid(section octets.Section, read func(octets.Section) *geometry.Grid) *geometry.Grid {
	if s.grids[string(section)] == nil {
		s.grids[string(section)] = read(section)
	}
	return s.grids[string(section)]
}
