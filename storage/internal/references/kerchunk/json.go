// Package kerchunk reads Kerchunk's references, in JSON and in Parquet, as stores for the Zarr reader.
package kerchunk

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
	"github.com/ravelsql/ravel/storage/internal/references"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Format is the format's name for users.
const Format = "Kerchunk"

// IsJSON recognises references by a section of version 1, or by the key of a document or of a chunk.
func IsJSON(s *format.Sample) bool {
	const signs = `"(refs|templates)"\s*:\s*\{|"gen"\s*:\s*\[|[/"](\.zarray|\.zgroup|\.zattrs|zarr\.json)"\s*:|/\d+(\.\d+)*"\s*:\s*(\[\s*"|"base64:)`
	return bytes.HasPrefix(bytes.TrimLeft(s.Head, "\ufeff \t\r\n"), []byte("{")) && regexp.MustCompile(signs).Match(s.Head)
}

// jsonStore keeps its document, and interprets a chunk's reference only when it is asked for.
type jsonStore struct {
	*references.Store
	refs      map[string]jsondoc.Value
	templates scope
	generated *generated
}

// OpenJSON reads a document of version 0 or 1 into an empty store.
func OpenJSON(ctx context.Context, sample *format.Sample, store *references.Store) (_ format.Mapped, err error) {
	text := sample.Head
	if int64(len(text)) < sample.Size {
		if text, err = sample.File.ReadAll(ctx, nil, limits.MetadataBytes); err != nil {
			return nil, err
		}
	}
	s := &jsonStore{Store: store, refs: map[string]jsondoc.Value{}}
	if err := s.parse(ctx, string(text)); err != nil {
		return nil, fmt.Errorf("%s: %w", store.Name(), err)
	}
	return s, nil
}

func (s *jsonStore) parse(ctx context.Context, text string) error {
	refs, err := jsondoc.Parse(text)
	if err != nil {
		return err
	}
	if version := refs.Get("version"); version.Kind() == jsondoc.Number {
		if number, _ := version.Int(); number != 1 {
			return fault.New(fault.ErrUnsupported, "version %v of Kerchunk's references is not supported", version)
		}
		if s.templates, err = parseTemplates(refs.Get("templates")); err != nil {
			return err
		}
		if s.generated, err = parseGenerators(refs.Get("gen"), s.templates, s.Store); err != nil {
			return err
		}
		refs = refs.Get("refs")
	}
	for key, value := range refs.Members() {
		if !isMetadata(key) {
			s.refs[key] = value
			continue
		}
		content, err := s.interpret(ctx, value)
		if err == nil {
			err = s.Add(key, content)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func isMetadata(key string) bool {
	name := path.Base(key)
	return name == ".zarray" || name == ".zgroup" || name == ".zattrs" || name == "zarr.json"
}

func (s *jsonStore) Find(ctx context.Context, _ string, _ []int, key string) (format.Chunk, error) {
	if chunk, err := s.generated.find(ctx, key); err != nil || !chunk.Absent {
		return chunk, err
	}
	value, found := s.refs[key]
	if !found {
		return format.Chunk{Absent: true}, nil
	}
	return s.interpret(ctx, value)
}

// interpret reads data, [url] or [url, offset, length].
func (s *jsonStore) interpret(ctx context.Context, value jsondoc.Value) (_ format.Chunk, err error) {
	if value.Kind() != jsondoc.Array {
		return inline(value)
	}
	var items []jsondoc.Value
	for item := range value.Items() {
		items = append(items, item)
	}
	offset, length, valid := int64(0), int64(format.WholeFile), len(items) == 1
	if len(items) == 3 {
		var hasOffset, hasLength bool
		offset, hasOffset = items[1].Int()
		length, hasLength = items[2].Int()
		valid = hasOffset && hasLength && length >= 0
	}
	if !valid {
		return format.Chunk{}, corrupt("a reference is neither [url] nor [url, offset, length]")
	}
	url := items[0].Text()
	if len(s.templates) > 0 {
		if url, err = expand(url, s.templates); err != nil {
			return format.Chunk{}, err
		}
	}
	return s.Range(ctx, source.Target{Location: url}, offset, length)
}

// inline returns data that is given as text, in base64 or as a JSON object.
func inline(value jsondoc.Value) (_ format.Chunk, err error) {
	var data []byte
	switch text := value.Text(); {
	case value.Kind() == jsondoc.Object:
		data = []byte(value.Raw())
	case value.Kind() != jsondoc.String:
		return format.Chunk{}, corrupt("%v is neither data nor a reference", value)
	case strings.HasPrefix(text, "base64:"):
		if data, err = base64.StdEncoding.DecodeString(text[len("base64:"):]); err != nil {
			return format.Chunk{}, corrupt("inline data is damaged: %v", err)
		}
	default:
		data = []byte(text)
	}
	return format.Chunk{Inline: data, Length: int64(len(data))}, nil
}

func corrupt(format string, args ...any) error { return fault.New(fault.ErrCorrupt, format, args...) }
