package rowfile

import (
	"encoding/json"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
)

func isGeometry(t arrow.DataType) bool { return arrow.TypeEqual(t, arrowconv.NewGeometryType()) }

// geoNotes returns the note that makes a file with shapes GeoParquet, or nothing.
func geoNotes(fields []arrow.Field) []meta.Note {
	columns, primary := map[string]any{}, ""
	for _, field := range fields {
		if isGeometry(field.Type) {
			if columns[field.Name] = map[string]any{"encoding": "WKB", "geometry_types": []string{}}; len(columns) == 1 {
				primary = field.Name
			}
		}
	}
	if len(columns) == 0 {
		return nil
	}
	note, _ := json.Marshal(map[string]any{"version": "1.1.0", "primary_column": primary, "columns": columns}) // texts always encode
	return []meta.Note{{Key: "geo", Value: note}}
}
