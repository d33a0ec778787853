package geotiff

import (
	"cmp"
	"encoding/xml"
	"errors"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/geotiff/internal/tiff"
)

// GDAL's own tags.
const (
	tagMetadata tiff.Tag = 42112
	tagNodata   tiff.Tag = 42113
)

// metadata is what a file says of itself and of its bands.
type metadata struct {
	attrs    types.Attrs
	bands    []bandMetadata
	warnings []string
}

type bandMetadata struct {
	description, units, colour string
	nodata, scale, offset      string
	attrs                      types.Attrs
}

func (b *bandMetadata) packing() (scale, offset float64, err error) {
	scale, scaleErr := parseNumber(cmp.Or(b.scale, "1"))
	offset, err = parseNumber(cmp.Or(b.offset, "0"))
	return scale, offset, errors.Join(scaleErr, err)
}

// item is an element of GDAL's metadata, such as <Item name="SCALE" sample="0" role="scale">0.01</Item>.
type item struct {
	Name   string `xml:"name,attr"`
	Domain string `xml:"domain,attr"`
	Role   string `xml:"role,attr"`
	Sample *int   `xml:"sample,attr"`
	Value  string `xml:",chardata"`
}

func (s *scene) readMetadata(fields *tiff.Fields) {
	for _, field := range []struct {
		tag  tiff.Tag
		name string
	}{{269, "document_name"}, {270, "description"}, {305, "software"}, {306, "date_time"}, {315, "artist"}, {33432, "copyright"}} {
		if value := fields.Text(field.tag); value != "" {
			s.attrs = append(s.attrs, types.Attr{Name: field.name, Value: value})
		}
	}
	s.bands = slices.Repeat([]bandMetadata{{nodata: fields.Text(tagNodata)}}, s.image.Bands)
	var document struct {
		Items []item `xml:"Item"`
	}
	if err := decodeXML(fields.Text(tagMetadata), &document); err != nil {
		s.warn("GDAL's metadata cannot be read, so a scale or an offset in it is not applied: %v", err)
		return
	}
	// GDAL escapes each value before it makes the document, which escapes it again.
	unescape := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'", "&amp;", "&")
	for _, it := range document.Items {
		attr := types.Attr{Name: inertName(it.Name), Value: unescape.Replace(strings.TrimSpace(it.Value))}
		switch {
		case it.Domain != "" || it.Name == "":
		case it.Sample == nil:
			s.attrs = append(s.attrs, attr)
		case *it.Sample >= 0 && *it.Sample < len(s.bands):
			s.bands[*it.Sample].add(it.Role, attr)
		}
	}
}

func (b *bandMetadata) add(role string, attr types.Attr) {
	switch value := attr.Value.(string); strings.ToLower(role) {
	case "scale":
		b.scale = value
	case "offset":
		b.offset = value
	case "unittype":
		b.units = value
	case "description":
		b.description = value
	case "colorinterp":
		b.colour = value
	default:
		b.attrs = append(b.attrs, attr)
	}
}

// inertName keeps an item from being taken for an instruction. A file that was
// converted from NetCDF still has those of its source, and GDAL does not follow them.
func inertName(name string) string {
	switch name {
	case "scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned", "dtype", "valid_range", "valid_min", "valid_max",
		"coordinates", "grid_mapping", "bounds", "climatology", "cell_measures", "ancillary_variables":
		return "original_" + strings.TrimPrefix(name, "_")
	}
	return name
}

// decodeXML leaves v as it is if there is no document.
func decodeXML(document string, v any) error {
	if document == "" {
		return nil
	}
	decoder := xml.NewDecoder(strings.NewReader(document))
	decoder.Strict = false
	return decoder.Decode(v)
}
