// Package grib opens GRIB files of editions 1 and 2. It arranges their fields as arrays
// with the attributes of CF, in which each field is a chunk.
//
// It is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package grib

import (
	"context"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/grib/internal/cube"
	"github.com/ravelsql/ravel/storage/grib/internal/index"
	"github.com/ravelsql/ravel/storage/grib/internal/message"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Open reads the headers of a file's messages or, instead, the first of some indexes that exists and fits the file.
func Open(ctx context.Context, sample *format.Sample, indexes ...source.File) (format.Container, error) {
	fields, warnings, err := index.Read(ctx, sample, indexes)
	if err == nil && fields == nil {
		scanner := message.NewScanner(sample)
		fields, err = scanner.All(ctx)
		warnings = append(warnings, scanner.Warnings...)
	}
	if err != nil {
		return nil, err
	}
	c := &container{file: sample.File, fields: fields, warnings: warnings}
	c.root = c.Together([]format.Sibling{c})[0][0]
	return c, nil
}

type container struct {
	file     source.File
	fields   []*message.Field
	warnings []string
	root     *format.Group // of the file alone
}

// Together implements format.Sibling.
func (*container) Together(siblings []format.Sibling) [][]*format.Group {
	files := make([]cube.File, len(siblings))
	for i, sibling := range siblings {
		c := sibling.(*container)
		files[i] = cube.File{Fields: c.fields, Chunks: c, Warnings: c.warnings}
	}
	return cube.Arrange(files)
}

func (c *container) Format() string { return "GRIB" }
func (c *container) Release()       { c.file.Release() }

func (c *container) Group(_ context.Context, path string) (*format.Group, error) {
	if path = strings.Trim(path, "/"); path == "" {
		return c.root, nil
	}
	i := slices.IndexFunc(c.root.Arrays, func(array *format.Array) bool { return array.Name == path })
	if i < 0 {
		return nil, fault.New(fault.ErrNotFound, "%s has no variable named %q", c.file.Name(), path)
	}
	return &format.Group{Arrays: c.root.Arrays[i : i+1], Bare: true}, nil
}

// Chunk implements cube.Chunks.
func (c *container) Chunk(f *message.Field) (format.Chunk, error) {
	if err := f.Unreadable(); err != nil {
		return format.Chunk{}, err
	}
	if f.Stored == nil {
		return format.Chunk{File: c.file, Offset: f.Message.Offset, Length: f.Message.Length, Decoder: indexed{f}}, nil
	}
	start := f.Stored.Data.Offset
	if f.Stored.Bitmap.Offset > 0 {
		start = f.Stored.Bitmap.Offset
	}
	chunk := format.Chunk{File: c.file, Offset: start, Length: f.Stored.Data.End() - start, Decoder: decoder{f, start}}
	if chunk.Length == 0 { // a constant field
		chunk.File = nil
	}
	return chunk, nil
}

// Seekable implements cube.Chunks.
func (c *container) Seekable(f *message.Field) bool {
	return f.Stored != nil && decoder{Field: f}.Seekable()
}
