package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// Members returns the files in a zip archive, but for the notes and pictures that come with a download.
func (l Location) Members(archive Store) (members []Location) {
	zipped := archive.(*zipStore)
	for _, entry := range zipped.entries {
		members = append(members, Location{Name: entry.Name(), Kind: KindFile, Store: Sub(archive, entry.key), File: entry, Fields: l.Fields, copies: l.copies})
	}
	return slices.DeleteFunc(members, func(member Location) bool {
		name := strings.ToLower(path.Base(member.Name))
		return slices.Contains([]string{".md", ".pdf", ".png", ".jpg", ".json", ".xml", ".html"}, path.Ext(name)) ||
			strings.HasPrefix(name, ".") || strings.HasPrefix(name, "readme") || strings.HasPrefix(name, "licen")
	})
}

// GunzipHead returns what the start of a gzipped file holds, or nil if it is not gzipped.
func GunzipHead(head []byte) []byte {
	if !bytes.HasPrefix(head, []byte{0x1f, 0x8b}) { // which spares each file of a set a decoder
		return nil
	}
	inflated, err := gzip.NewReader(bytes.NewReader(head))
	if err != nil {
		return nil
	}
	inner, _ := io.ReadAll(io.LimitReader(inflated, int64(len(head))+4<<10)) // the stream breaks off
	return inner
}

// Gunzip returns the location with the file that is inside its own. That is inflated to a temporary copy when it is read.
func (l Location) Gunzip() Location {
	l.File = &gunzipped{l.File, l.copies, new(byte)}
	return l
}

type gunzipped struct {
	File
	copies   *wholeCache
	identity *byte
}

func (g *gunzipped) use(ctx context.Context, read func(*whole) error) error {
	return g.copies.use(ctx, g.identity, func(w io.Writer) (string, error) { return "", g.inflateTo(ctx, w) }, read)
}

func (g *gunzipped) inflateTo(ctx context.Context, w io.Writer) error {
	size, err := g.File.Size(ctx)
	if err != nil {
		return err
	}
	var failure error // of reading or writing, rather than of the stream
	stored := io.NewSectionReader(readerAtFunc(func(dst []byte, offset int64) (int, error) {
		failure = errors.Join(failure, g.File.ReadAt(ctx, dst, offset))
		return len(dst), failure
	}), 0, size)
	room := int64(limits.GunzipBytes)
	inflated, err := gzip.NewReader(bufio.NewReaderSize(stored, int(min(size, deflatedReadBytes))))
	if err == nil {
		_, err = io.Copy(writerFunc(func(p []byte) (n int, _ error) {
			if room -= int64(len(p)); room < 0 {
				failure = tooLarge("what is gzipped in "+g.Name(), limits.GunzipBytes)
			} else if failure == nil {
				n, failure = w.Write(p)
			}
			return n, failure
		}), inflated)
	}
	if failure == nil && err != nil {
		return fault.New(fault.ErrCorrupt, "%s is a damaged or incomplete gzip file: %v", g.Name(), err)
	}
	return failure
}

type readerAtFunc func([]byte, int64) (int, error)

func (read readerAtFunc) ReadAt(dst []byte, offset int64) (int, error) { return read(dst, offset) }

func (g *gunzipped) Size(ctx context.Context) (size int64, err error) {
	err = g.use(ctx, func(copied *whole) error {
		size = copied.size
		return nil
	})
	return size, err
}

func (g *gunzipped) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	return g.use(ctx, func(copied *whole) error {
		if err := checkRange(g.Name(), offset, len(dst), copied.size); err != nil {
			return err
		}
		_, err := copied.readUpTo(dst, offset)
		return err
	})
}

func (g *gunzipped) ReadAll(ctx context.Context, buf []byte, limit int64) ([]byte, error) {
	return readAll(ctx, g, buf, limit)
}

func (g *gunzipped) ReadHead(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, g, head, n)
}

func (g *gunzipped) ReadTail(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, g, tail, n)
}
