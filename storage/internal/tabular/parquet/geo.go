package parquet

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/tabular/features"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// geoNote is GeoParquet's metadata. A system is PROJJSON, and longitude and latitude if it is left out.
type geoNote struct {
	Primary string `json:"primary_column"`
	Columns map[string]struct {
		Encoding string
		CRS      struct{ Type, Name string }
	}
}

// findShapes makes a GEOMETRY of each column that GeoParquet's note or Parquet's own type says is one, and names the first geom.
func (t *table) findShapes(described *part.Part, schema []*meta.Element) {
	var note geoNote
	_ = json.Unmarshal([]byte(described.Attrs.Text("geo")), &note) // without it, the columns are just bytes
	for i := range described.Columns {
		public, how := &described.Columns[i], &t.columns[i]
		noted, isNoted := note.Columns[public.Name]
		if logical := schema[i].Meaning(); !isNoted && (logical == nil || logical.Geometry == nil) {
			continue
		}
		public.Type, public.Attrs, public.Unsupported = types.Of(types.Geometry), nil, nil
		switch system := noted.CRS; {
		case isNoted && !strings.EqualFold(noted.Encoding, "WKB") || how.physical != meta.ByteArray:
			public.Unsupported = fault.New(fault.ErrUnsupported, "%s: the shapes in %q are encoded as %s, which is not supported; write them as WKB", t.file.Name(), public.Name, noted.Encoding)
		case system.Type != "" && system.Type != "GeographicCRS":
			public.Unsupported = features.OtherSystem(t.file.Name(), cmp.Or(system.Name, system.Type))
		default:
			how.typ, how.convert = public.Type, fromText
		}
		taken := slices.ContainsFunc(described.Columns, func(c part.Column) bool { return strings.EqualFold(c.Name, features.Column) })
		if !taken && (note.Primary == "" || note.Primary == public.Name) {
			public.Name = features.Column
		}
	}
}

func (t *table) rowsBefore(number int) (rows int) {
	for _, b := range t.blocks[:number] {
		rows += int(b.rows)
	}
	return rows
}
