package features

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// GeoJSON is the format's name.
const GeoJSON = "GeoJSON"

const byteOrderMark = "\ufeff"

// IsGeoJSON recognises the start of a file.
func IsGeoJSON(head []byte) bool {
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	return bytes.HasPrefix(bytes.TrimLeft(head, byteOrderMark+" \t\r\n"), []byte("{")) &&
		(has(`"FeatureCollection"`) || has(`"Feature"`) || has(`"features"`) || has(`"geometry"`) && has(`"coordinates"`) ||
			has(`"coordinates"`) && (has(`Polygon"`) || has(`Point"`) || has(`LineString"`)))
}

// OpenGeoJSON opens files that each hold a collection, a feature or a geometry, or several in a row.
func OpenGeoJSON(ctx context.Context, files []source.File) (*part.Set, error) {
	parts, err := part.OpenAll(ctx, files, func(file source.File) (*part.Part, error) { return openGeoJSON(ctx, file) })
	return &part.Set{Format: GeoJSON, Parts: parts}, err
}

// survey is one pass over a GeoJSON file.
type survey struct {
	*json.Decoder
	table
	properties properties
	skipped    int64 // bytes before the decoder's first
	raw        json.RawMessage
	window     *io.LimitedReader // which bounds what the decoder holds
	refusal    error
}

func openGeoJSON(ctx context.Context, file source.File) (*part.Part, error) {
	input, text := newSequence(ctx, file)
	s := &survey{table: table{file: file, decode: decodeGeoJSON}, window: &io.LimitedReader{R: text, N: limits.ShapeBytes}}
	if start, _ := text.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		n, _ := text.Discard(len(start))
		s.skipped = int64(n)
	}
	s.Decoder = json.NewDecoder(s.window)
	var err error
	for err == nil && s.More() {
		err = s.object(true)
	}
	if _, end := s.Token(); err == nil && !errors.Is(end, io.EOF) {
		err = errors.New("it goes on after its end")
	}
	switch {
	case input.failure != nil:
		return nil, input.failure
	case s.refusal != nil:
		return nil, s.refusal
	case s.window.N <= 0:
		return nil, fault.New(fault.ErrLimit, "%s: feature %d is over %d bytes", file.Name(), len(s.shapes)+1, limits.ShapeBytes)
	case err != nil:
		return nil, fault.New(fault.ErrCorrupt, "%s is not valid GeoJSON at byte %d, in feature %d: %w", file.Name(), s.offset(), len(s.shapes)+1, err)
	}
	s.table.properties, s.fill = s.properties.columns(), s.properties.fill
	return s.part(), nil
}

func (s *survey) offset() int64 { return s.skipped + s.InputOffset() }

// value reads any value into raw.
func (s *survey) value() error {
	s.window.N = limits.ShapeBytes
	return s.Decode(&s.raw)
}

// enclosed reads null, or else an object or an array, for each of whose items it calls a function.
func (s *survey) enclosed(opener json.Delim, item func() error) error {
	token, err := s.Token()
	if err == nil && token != nil && token != opener {
		err = errors.New("expected " + opener.String())
	}
	for err == nil && token != nil && s.More() {
		err = item()
	}
	if err == nil && token != nil {
		_, err = s.Token()
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (s *survey) members(member func(name string) error) error {
	return s.enclosed('{', func() error {
		key, err := s.Token()
		if name, ok := key.(string); ok {
			return member(name)
		}
		return err
	})
}

// object reads a feature or a geometry or, at the top, a collection.
func (s *survey) object(top bool) error {
	start, collects, bare := s.offset(), false, false
	shape, feature := extent{start, start}, !top
	err := s.members(func(name string) (err error) {
		switch {
		case name == "features" && top:
			collects = true
			return s.enclosed('[', func() error { return s.object(false) })
		case name == "properties" && !collects:
			return s.members(s.property)
		}
		if err = s.value(); err != nil {
			return err
		}
		switch name {
		case "geometry":
			shape, feature = extent{s.offset() - int64(len(s.raw)), s.offset()}, true
		case "coordinates", "geometries":
			bare = true
		case "id":
			s.properties.id = string(s.raw)
		case "crs":
			s.refusal = s.checkSystem()
		}
		return s.refusal
	})
	switch {
	case err != nil || collects:
		return err
	case bare:
		shape = extent{start, s.offset()}
	case !feature:
		return errors.New("the object has no features, no geometry and no coordinates")
	}
	s.properties.endRow(len(s.shapes))
	s.refusal = s.add(shape)
	return s.refusal
}

func (s *survey) property(name string) error {
	if err := s.value(); err != nil {
		return err
	}
	if s.properties.set(name, len(s.shapes), string(s.raw)); s.properties.bytes > limits.MetadataBytes || len(s.properties.list) > limits.TableColumns {
		s.refusal = fault.New(fault.ErrLimit, "the properties of %s take over %d bytes or %d columns; convert it to GeoParquet", s.file.Name(), limits.MetadataBytes, limits.TableColumns)
	}
	return s.refusal
}

// checkSystem reads the member that older files have for their coordinate system.
func (s *survey) checkSystem() error {
	var crs struct{ Properties struct{ Name string } }
	_ = json.Unmarshal(s.raw, &crs) // any other form names no system
	name := crs.Properties.Name
	code := name[strings.LastIndexAny(name, ":/")+1:]
	// The degrees of WGS 84, NAD83, NAD27, ETRS89, GDA94, GDA2020, SIRGAS 2000 and CGCS2000.
	if slices.Contains([]string{"", "CRS84", "CRS84h", "CRS83", "4326", "4979", "4269", "4267", "4258", "4283", "7844", "4674", "4490"}, code) {
		return nil
	}
	return OtherSystem(s.file.Name(), name)
}
