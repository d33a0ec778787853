package parquet

import (
	"encoding/base64"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/tabular/arrowipc"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// column is how to read a flat column.
type column struct {
	name     string
	leaf     int // its number among the schema's leaves
	physical meta.Physical
	width    int // of a value in bytes, or 0 if it varies
	optional bool
	decimal  bool

	typ     types.Type
	convert converter // nil if the type is not supported
	unit    int64     // of a count of time, in nanoseconds; otherwise 0
}

var errSchema = errors.New("its schema is not a tree")

// describe fills t.columns, with one for each field at the top of the schema.
func (t *table) describe() (*part.Part, error) {
	var keys, values []string
	for _, note := range t.footer.Notes {
		keys, values = append(keys, note.Key), append(values, string(note.Value))
	}
	notes := arrow.NewMetadata(keys, values)
	described := &part.Part{Name: t.file.Name(), Attrs: arrowipc.Attrs(notes)}
	if len(t.footer.Schema) == 0 {
		return nil, errSchema
	}
	count, rest := int(meta.Or(t.footer.Schema[0].Children, 0)), t.footer.Schema[1:]
	fields := arrowFields(notes)
	var tops []*meta.Element
	for i := range count {
		nodes, leaves := subtree(rest)
		if nodes == 0 {
			return nil, errSchema
		}
		node := &rest[0]
		public, how := part.Column{Name: node.Name, Stored: "nested"}, column{}
		if nodes == 1 && leaves == 1 && meta.Or(node.Repetition, meta.Required) != meta.Repeated {
			public.Stored, how = storedName(node), plan(node)
			if len(fields) == count {
				how.restore(fields[i])
				public.Attrs = arrowipc.FieldAttrs(fields[i], how.typ)
			}
			if how.decimal && node.Meaning().Decimal.Scale == 0 {
				public.WholeDigits = int(node.Meaning().Decimal.Precision)
			}
		}
		if how.convert == nil {
			public.Unsupported = fault.New(fault.ErrUnsupported, "%s: column %q is %s, which is not supported", t.file.Name(), node.Name, public.Stored)
		}
		public.Type, how.leaf = how.typ, t.leaves
		described.Columns, t.columns = append(described.Columns, public), append(t.columns, how)
		t.leaves, rest, tops = t.leaves+leaves, rest[nodes:], append(tops, node)
	}
	t.findShapes(described, tops)
	part.NameColumns(described.Columns)
	return described, nil
}

// subtree counts the first element and its descendants. There are none if some are missing.
func subtree(elements []meta.Element) (nodes, leaves int) {
	for pending := 1; pending > 0; nodes++ {
		if nodes == len(elements) {
			return 0, 0
		}
		children := max(0, int(meta.Or(elements[nodes].Children, 0)))
		if pending += children - 1; children == 0 && elements[nodes].Physical != nil {
			leaves++
		}
	}
	return nodes, leaves
}

func storedName(e *meta.Element) string {
	if e.Meaning() == nil {
		return e.Physical.String()
	}
	for field, member := range reflect.ValueOf(*e.Meaning()).Fields() {
		if !member.IsNil() {
			return e.Physical.String() + ", " + strings.ToLower(field.Name)
		}
	}
	return e.Physical.String() + ", of an unknown meaning"
}

// arrowFields decodes the schema that Arrow's writers leave in a file. The file can be read without it.
func arrowFields(notes arrow.Metadata) []arrow.Field {
	encoded, found := notes.GetValue("ARROW:schema")
	serialized, err := base64.StdEncoding.DecodeString(encoded)
	if !found || err != nil {
		return nil
	}
	return arrowipc.Fields(serialized)
}

// restore gives back the types that Parquet lacks.
func (c *column) restore(field arrow.Field) {
	if c.typ.IsInstant() {
		c.typ.Calendar = arrowconv.LabelledCalendar(field)
	}
	if c.typ.Kind != types.Int64 {
		return
	}
	if duration, ok := field.Type.(*arrow.DurationType); ok {
		c.typ, c.unit = types.Of(types.Duration), int64(duration.Unit.Multiplier())
	} else if original, err := arrowconv.TypeOfField(field); err == nil && original.Calendar != calendar.Proleptic {
		c.typ = original
	}
}

// scale turns the counts of a unit of time into the values of the column's type.
func (c *column) scale(counts *vec.Vector) error {
	if c.unit != 0 {
		if err := arrowconv.ToMicros(counts, c.unit); err != nil {
			return err
		}
	}
	if c.unit == 0 && c.physical != meta.Int96 {
		return nil
	}
	return arrowconv.Relabel(counts, c.typ.Calendar)
}

func plan(e *meta.Element) column {
	c := column{name: e.Name, physical: *e.Physical, optional: meta.Or(e.Repetition, meta.Required) == meta.Optional}
	switch c.physical {
	case meta.Boolean:
		c.width = 1
	case meta.Int32, meta.Float:
		c.width = 4
	case meta.Int64, meta.Double:
		c.width = 8
	case meta.Int96:
		c.width = 12
	case meta.FixedLenByteArray:
		if c.width = int(meta.Or(e.Length, 0)); c.width <= 0 {
			return c
		}
	}
	var kind types.Kind
	if logical := e.Meaning(); logical == nil {
		kind, c.convert = plain(c.physical)
	} else {
		kind, c.convert, c.unit = c.annotated(logical)
		c.decimal = logical.Decimal != nil && c.convert != nil
	}
	c.typ = types.Of(kind)
	return c
}

func plain(physical meta.Physical) (types.Kind, converter) {
	switch physical {
	case meta.Boolean:
		return types.Bool, asStored
	case meta.Int32:
		return types.Int32, fromSigned
	case meta.Int64:
		return types.Int64, fromSigned
	case meta.Int96:
		return types.Timestamp, each(fromInt96)
	case meta.Float:
		return types.Float32, asStored
	case meta.Double:
		return types.Float64, asStored
	default:
		return types.Null, nil
	}
}

func (c *column) annotated(l *meta.Logical) (kind types.Kind, convert converter, unit int64) {
	isInteger, isFixed := c.physical == meta.Int32 || c.physical == meta.Int64, c.physical == meta.FixedLenByteArray
	switch {
	case l.Null != nil:
		return types.Null, fromSigned, 0 // which is never read
	case l.Int != nil && isInteger:
		step := slices.Index([]int8{8, 16, 32, 64}, l.Int.Bits)
		if step < 0 || (l.Int.Bits == 64) != (c.physical == meta.Int64) {
			break
		}
		if l.Int.Signed {
			return types.Int8 + types.Kind(step), fromSigned, 0
		}
		return types.Uint8 + types.Kind(step), fromUnsigned, 0
	case l.Decimal != nil && (isInteger || isFixed || c.physical == meta.ByteArray):
		return types.Float64, fromDecimals(c.physical, int(l.Decimal.Scale)), 0
	case l.Float16 != nil && isFixed && c.width == 2:
		return types.Float32, each(fromHalf), 0
	case (l.String != nil || l.Enum != nil || l.JSON != nil) && c.physical == meta.ByteArray:
		return types.String, fromText, 0
	case l.UUID != nil && isFixed && c.width == 16:
		return types.String, each(fromUUID), 0
	case l.Date != nil && isInteger:
		return types.Date, fromSigned, 1000 * calendar.Day
	case l.Timestamp != nil && isInteger && nanoseconds(l.Timestamp.Unit) > 0:
		return types.Timestamp, fromSigned, nanoseconds(l.Timestamp.Unit)
	case l.Time != nil && isInteger && nanoseconds(l.Time.Unit) > 0:
		return types.Duration, fromSigned, nanoseconds(l.Time.Unit)
	}
	return types.Null, nil, 0
}

func nanoseconds(unit meta.TimeUnit) int64 {
	switch {
	case unit.Millis != nil:
		return 1e6
	case unit.Micros != nil:
		return 1e3
	case unit.Nanos != nil:
		return 1
	default:
		return 0
	}
}
