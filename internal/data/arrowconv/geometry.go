package arrowconv

import (
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// GeometryName is GeoArrow's name for shapes as WKB.
const GeometryName = "geoarrow.wkb"

// GeometryType is the Arrow extension type of GEOMETRY.
type GeometryType struct{ arrow.ExtensionBase }

// NewGeometryType returns the type.
func NewGeometryType() *GeometryType {
	return &GeometryType{arrow.ExtensionBase{Storage: arrow.BinaryTypes.Binary}}
}

// ExtensionName implements arrow.ExtensionType.
func (*GeometryType) ExtensionName() string { return GeometryName }

// ArrayType implements arrow.ExtensionType.
func (*GeometryType) ArrayType() reflect.Type { return reflect.TypeFor[GeometryArray]() }

// Serialize implements arrow.ExtensionType.
func (*GeometryType) Serialize() string { return `{"crs":"OGC:CRS84"}` }

// Deserialize implements arrow.ExtensionType.
func (t *GeometryType) Deserialize(arrow.DataType, string) (arrow.ExtensionType, error) {
	return t, nil
}

// ExtensionEquals implements arrow.ExtensionType.
func (*GeometryType) ExtensionEquals(other arrow.ExtensionType) bool {
	return other.ExtensionName() == GeometryName
}

// GeometryArray is an array of WKB. As text, its values are WKT.
type GeometryArray struct{ array.ExtensionArrayBase }

// Value returns the WKB of a row.
func (a *GeometryArray) Value(i int) []byte { return a.Storage().(*array.Binary).Value(i) }

// ValueStr implements arrow.Array.
func (a *GeometryArray) ValueStr(i int) string {
	if a.IsNull(i) {
		return array.NullValueStr
	}
	return types.Value{Type: types.Of(types.Geometry), Text: string(a.Value(i))}.String()
}

func fromWKB(dst *vec.Vector, a *array.Binary) {
	dst.Reset(types.Of(types.Geometry), a.Len())
	for i := range a.Len() {
		dst.Set(i, types.Value{Text: string(a.Value(i)), Null: a.IsNull(i)})
	}
}
