package parquet

import (
	"encoding/base64"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/tabular/arrowipc"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// column is how to read a flat column.
type column struct {
	leaf   int // its number among the schema's leaves
	typ    types.Type
	decode decoder
	unit   int64 // of a count of time, in nanoseconds; otherwise 0
}

// describe fills t.columns, with one for each field at the top of the schema.
func (t *table) describe() *part.Part {
	pairs, root := t.metadata.KeyValueMetadata(), t.metadata.Schema.Root()
	described := &part.Part{Name: t.file.Name(), Attrs: arrowipc.Attrs(arrow.NewMetadata(pairs.Keys(), pairs.Values()))}
	fields, leaf := arrowFields(pairs.FindValue("ARROW:schema")), 0
	for i := range root.NumFields() {
		node := root.Field(i)
		public, how := part.Column{Name: node.Name(), Stored: "nested"}, column{}
		if node.Type() == schema.Primitive && node.RepetitionType() != pq.Repetitions.Repeated {
			stored := t.metadata.Schema.Column(leaf)
			public.Stored, how = storedName(stored), plan(stored)
			if len(fields) == root.NumFields() {
				public.Attrs = arrowipc.Attrs(fields[i].Metadata)
				how.restore(fields[i])
			}
		}
		if how.decode == nil {
			public.Unsupported = fault.New(fault.ErrUnsupported, "%s: column %q is %s, which is not supported", t.file.Name(), node.Name(), public.Stored)
		}
		public.Type, how.leaf = how.typ, leaf
		described.Columns, t.columns = append(described.Columns, public), append(t.columns, how)
		leaf += countLeaves(node)
	}
	part.NameColumns(described.Columns)
	return described
}

func countLeaves(node schema.Node) (n int) {
	group, ok := node.(*schema.GroupNode)
	if !ok {
		return 1
	}
	for i := range group.NumFields() {
		n += countLeaves(group.Field(i))
	}
	return n
}

func storedName(c *schema.Column) string {
	name := c.PhysicalType().String()
	if !c.LogicalType().IsNone() {
		logical, _, _ := strings.Cut(c.LogicalType().String(), "(")
		name += ", " + logical
	}
	return strings.ToLower(name)
}

// arrowFields decodes the schema that Arrow's writers leave in a file. The file can be read without it.
func arrowFields(encoded *string) []arrow.Field {
	if encoded == nil {
		return nil
	}
	serialized, err := base64.StdEncoding.DecodeString(*encoded)
	if err != nil {
		return nil
	}
	return arrowipc.Fields(serialized)
}

// restore gives back the types that Parquet lacks, and stores as plain integers.
func (c *column) restore(field arrow.Field) {
	if c.typ.Kind != types.Int64 {
		return
	}
	if duration, ok := field.Type.(*arrow.DurationType); ok {
		c.typ, c.unit = types.Of(types.Duration), int64(duration.Unit.Multiplier())
	} else if original, err := arrowconv.TypeOfField(field); err == nil && original.Calendar != calendar.Proleptic {
		c.typ = original
	}
}

// plan returns how to read a column. It has no decoder if the type is not supported.
func plan(c *schema.Column) column {
	physical := c.PhysicalType()
	as := func(kind types.Kind, decode decoder, unit int64) column {
		return column{typ: types.Of(kind), decode: decode, unit: unit}
	}
	switch logical := c.LogicalType().(type) {
	case schema.NoLogicalType:
		kind, decode := plain(physical)
		return as(kind, decode, 0)
	case schema.NullLogicalType:
		return as(types.Null, integers(physical), 0)
	case schema.IntLogicalType:
		if !logical.IsSigned() && physical == pq.Types.Int32 {
			return as(integerKind(logical), decodeWith(widenUnsigned), 0)
		}
		return as(integerKind(logical), integers(physical), 0)
	case schema.DecimalLogicalType:
		return as(types.Float64, decimals(physical, int(logical.Scale())), 0)
	case schema.Float16LogicalType:
		return as(types.Float32, decodeWith(fromHalves), 0)
	case schema.StringLogicalType, schema.EnumLogicalType, schema.JSONLogicalType:
		return as(types.String, decodeWith(fromText), 0)
	case schema.UUIDLogicalType:
		return as(types.String, decodeWith(fromUUIDs), 0)
	case schema.DateLogicalType:
		return as(types.Date, integers(physical), 1000*calendar.Day)
	case schema.TimestampLogicalType:
		return as(types.Timestamp, integers(physical), nanoseconds(logical.TimeUnit()))
	case schema.TimeLogicalType:
		return as(types.Duration, integers(physical), nanoseconds(logical.TimeUnit()))
	default:
		return column{}
	}
}

func plain(physical pq.Type) (types.Kind, decoder) {
	switch physical {
	case pq.Types.Boolean:
		return types.Bool, decodeWith(fromBools)
	case pq.Types.Int32:
		return types.Int32, integers(physical)
	case pq.Types.Int64:
		return types.Int64, integers(physical)
	case pq.Types.Int96:
		return types.Timestamp, decodeWith(fromInt96)
	case pq.Types.Float:
		return types.Float32, decodeWith(same[float32])
	case pq.Types.Double:
		return types.Float64, decodeWith(same[float64])
	default:
		return types.Null, nil
	}
}

func integerKind(logical schema.IntLogicalType) types.Kind {
	kind := types.Uint8
	if logical.IsSigned() {
		kind = types.Int8
	}
	for width := logical.BitWidth(); width > 8; width /= 2 {
		kind++
	}
	return kind
}

func nanoseconds(unit schema.TimeUnitType) int64 {
	switch unit {
	case schema.TimeUnitMillis:
		return 1e6
	case schema.TimeUnitMicros:
		return 1e3
	default:
		return 1
	}
}
