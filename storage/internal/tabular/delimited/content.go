package delimited

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// zeroWidth is what a byte-order mark is in text that needed no decoding.
const zeroWidth = "\ufeff"

// decoderBytes is about what an inflater holds.
const decoderBytes = 48 << 10

// content is a file as UTF-8. Offsets are in that text, not in the file.
type content struct {
	file     source.File
	size     int64
	gzipped  bool
	encoding text.Encoding // nil for UTF-8
}

// stream reads content from its start. Text that is compressed or in another
// encoding can be reached in no other way.
type stream struct {
	input *part.Reader
	text  io.Reader
}

func openContent(ctx context.Context, file source.File, given text.Encoding) (*content, error) {
	head, size, err := file.ReadHead(ctx, 2)
	if err != nil {
		return nil, err
	}
	c := &content{file: file, size: size, gzipped: string(head) == "\x1f\x8b"}
	if c.gzipped {
		s, err := c.stream(ctx, nil)
		if err != nil {
			return nil, err
		}
		if head, _, err = s.fill(nil, 2); err != nil {
			return nil, err
		}
	}
	if given != text.UTF8 {
		c.encoding = given
	}
	if c.encoding == nil && text.Document(string(head)) != string(head) {
		c.encoding = text.UTF8 // so that it is decoded, as its mark says
	}
	return c, nil
}

func (c *content) stream(ctx context.Context, clock *meter.Clock) (*stream, error) {
	s := &stream{input: part.NewReader(ctx, c.file, c.size, clock)}
	s.text = bufio.NewReaderSize(s.input, s.input.BufferSize())
	if c.gzipped {
		var err error
		if s.text, err = gzip.NewReader(s.text); err != nil {
			return nil, s.input.Blame("gzip", err)
		}
	}
	if c.encoding != nil {
		s.text = text.Reader(s.text, c.encoding)
	}
	return s, nil
}

// fill adds to text until it has n bytes or the content ends.
func (s *stream) fill(text []byte, n int) (_ []byte, ended bool, _ error) {
	for len(text) < n {
		if len(text) == cap(text) {
			text = append(make([]byte, 0, min(n, max(4*len(text), int(s.input.Size())+1))), text...)
		}
		got, err := s.text.Read(text[len(text):min(n, cap(text))])
		if text = text[:len(text)+got]; errors.Is(err, io.EOF) {
			return text, true, nil
		} else if err != nil {
			return nil, false, s.input.Blame("gzip", err)
		}
	}
	return text, false, nil
}

// readAt fills dst from an offset. A stream that it needs waits on the shelf for the next call.
func (c *content) readAt(ctx context.Context, dst []byte, offset int64, streams *part.Shelf[stream], clock *meter.Clock) (err error) {
	if !c.gzipped && c.encoding == nil {
		input := part.NewReader(ctx, c.file, c.size, clock)
		_, err = input.ReadAt(dst, offset)
		return err
	}
	if c.gzipped {
		defer clock.Switch(clock.SwitchCodec("gzip"))
	}
	s, at := streams.TakeBefore(part.Place{Sequence: c, Position: offset})
	if s == nil {
		if s, err = c.stream(ctx, clock); err != nil {
			return err
		}
	}
	s.input.Bind(ctx, clock)
	if _, err = io.CopyN(io.Discard, s.text, offset-at); err == nil {
		_, err = io.ReadFull(s.text, dst)
	}
	if err != nil {
		return s.input.Blame(Format, err)
	}
	if !s.input.Failed() {
		streams.Put(part.Place{Sequence: c, Position: offset + int64(len(dst))}, s, int64(s.input.BufferSize())+decoderBytes)
	}
	return nil
}
