package format

import (
	"bytes"
	"context"

	"github.com/ravelsql/ravel/storage/internal/source"
)

// Sample is a file and its first bytes, which tell its format and often hold all of its metadata.
type Sample struct {
	File source.File
	Head []byte // HeadBytes of them, or all
	Size int64
}

// HeadBytes returns how much of a file costs about as little to read as one byte.
func HeadBytes(file source.File) int64 {
	if file.Remote() {
		return 256 << 10
	}
	return 8 << 10
}

// NewSample reads the start of a file.
func NewSample(ctx context.Context, file source.File) (*Sample, error) {
	head, size, err := file.ReadHead(ctx, HeadBytes(file))
	return &Sample{File: file, Head: head, Size: size}, err
}

// Starts reports whether the file begins with one of the prefixes.
func (s *Sample) Starts(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if bytes.HasPrefix(s.Head, []byte(prefix)) {
			return true
		}
	}
	return false
}
