package features

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Shapefile is the format's name.
const Shapefile = "Shapefile"

const (
	// shpHeader is the bytes before the first record. Each record has 8 of its own: its number and its length in words.
	shpHeader    = 100
	sidecarBytes = 1 << 20
)

// IsShapefile recognises the start of a .shp file.
func IsShapefile(head []byte) bool {
	return len(head) >= shpHeader && bytes.HasPrefix(head, []byte("\x00\x00\x27\x0a")) && binary.LittleEndian.Uint32(head[28:]) == 1000
}

// Bundle is a .shp file, and the way to the files beside it that have other extensions.
type Bundle struct {
	Shapes source.File
	Beside func(extension string) source.File
}

// BundlesIn returns the shapefiles at the top of a folder or a zip.
func BundlesIn(ctx context.Context, store source.Store) (bundles []Bundle, err error) {
	entries, err := store.List(ctx, "")
	for _, entry := range entries {
		if extension := path.Ext(entry.Name); !entry.Folder && strings.EqualFold(extension, ".shp") {
			beside := func(other string) source.File { return store.File(strings.TrimSuffix(entry.Name, extension) + other) }
			bundles = append(bundles, Bundle{beside(extension), beside})
		}
	}
	return bundles, err
}

// OpenShapefile opens a shapefile. It needs no .shx, and has no properties if it has no .dbf.
func OpenShapefile(ctx context.Context, b Bundle) (*part.Part, []string, error) {
	defer b.Shapes.Release()
	if strings.EqualFold(path.Ext(b.Shapes.Name()), ".shx") {
		return nil, nil, fault.New(fault.ErrUnsupported, "%s is the index of a shapefile; open the .shp beside it", b.Shapes.Name())
	}
	system, err := b.text(ctx, ".prj")
	if err != nil {
		return nil, nil, err
	}
	if system = strings.TrimSpace(system); system != "" && !isGeographic(system) {
		_, name, _ := strings.Cut(system, `"`)
		name, _, _ = strings.Cut(name, `"`)
		return nil, nil, OtherSystem(b.Shapes.Name(), name)
	}
	t := &table{file: b.Shapes, decode: decodeRecord}
	if err := t.findRecords(ctx); err != nil {
		return nil, nil, err
	}
	attributes, err := b.find(ctx, ".dbf")
	if err != nil {
		return nil, nil, err
	} else if attributes == nil {
		return t.part(), []string{b.Shapes.Name() + " has no .dbf file beside it, so its shapes have no properties"}, nil
	}
	defer attributes.Release()
	codePage, err := b.text(ctx, ".cpg")
	if err == nil {
		err = t.addAttributes(ctx, attributes, codePage)
	}
	if err != nil {
		return nil, nil, err
	}
	return t.part(), nil, nil
}

// find returns nil if there is no such file.
func (b Bundle) find(ctx context.Context, extension string) (source.File, error) {
	for _, spelling := range []string{extension, strings.ToUpper(extension)} {
		file := b.Beside(spelling)
		if _, err := file.Size(ctx); !errors.Is(err, fault.ErrNotFound) {
			return file, err
		}
	}
	return nil, nil
}

func (b Bundle) text(ctx context.Context, extension string) (string, error) {
	file, err := b.find(ctx, extension)
	if file == nil || err != nil {
		return "", err
	}
	defer file.Release()
	text, err := file.ReadAll(ctx, nil, sidecarBytes)
	return strings.TrimPrefix(string(text), byteOrderMark), err
}

// isGeographic reports whether well-known text is of a system in degrees from Greenwich.
func isGeographic(system string) bool {
	system = strings.ToUpper(system)
	return strings.HasPrefix(system, "GEOG") && strings.Contains(system, `"DEGREE`) && (strings.Contains(system, `"GREENWICH"`) || !strings.Contains(system, "PRIMEM"))
}

func (t *table) findRecords(ctx context.Context) error {
	input, r := newSequence(ctx, t.file)
	var header [shpHeader]byte
	_, err := io.ReadFull(r, header[:])
	end := 2 * int64(binary.BigEndian.Uint32(header[24:]))
	for at := int64(shpHeader); err == nil && at < end; {
		if _, err = io.ReadFull(r, header[:8]); err != nil {
			break
		}
		length := 2 * int64(binary.BigEndian.Uint32(header[4:]))
		if err := t.add(extent{at + 8, min(at+8+length, input.size)}); err != nil {
			return err
		}
		at += 8 + length
		_, err = r.Discard(int(length))
	}
	if err != nil && input.failure == nil {
		return fault.New(fault.ErrCorrupt, "%s is truncated or damaged: it ends in feature %d", t.file.Name(), max(len(t.shapes), 1))
	}
	return input.failure
}
