package arrowipc

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Slots in flatbuffer tables that hold, or lead to, a count that the library allocates by.
const (
	messagePairs                                        = 12
	schemaFields, schemaPairs                           = 6, 8
	fieldTypeKind, fieldType, fieldChildren, fieldPairs = 8, 10, 14, 16
	unionKind, unionIDs                                 = 14, 6
	batchNodes, batchBuffers, batchViewCounts           = 6, 8, 12
	dictionaryBatch                                     = 6
	footerSchema, footerDictionaries                    = 6, 8
)

// verifier checks the counts in a flatbuffer, which the library trusts: one
// damaged byte would have it ask for more memory than there is, and end the process.
type verifier struct {
	room int // for elements, each of which takes at least four bytes
}

func newVerifier(buffer []byte) *verifier { return &verifier{room: len(buffer) / 4} }

func (v *verifier) err() error {
	if v.room < 0 {
		return errors.New("its metadata declares more entries than it holds")
	}
	return nil
}

// child returns the table in a slot.
func child(t flatbuffers.Table, slot flatbuffers.VOffsetT) (inner flatbuffers.Table, present bool) {
	offset := flatbuffers.UOffsetT(t.Offset(slot))
	if offset != 0 {
		t.Union(&inner, offset)
	}
	return inner, offset != 0
}

// vector returns the start and the length of the vector in a slot. It is empty if there is no room for it.
func (v *verifier) vector(t flatbuffers.Table, slot flatbuffers.VOffsetT) (start flatbuffers.UOffsetT, n int) {
	offset := flatbuffers.UOffsetT(t.Offset(slot))
	if offset == 0 || v.room < 0 {
		return 0, 0
	}
	n = t.VectorLen(offset)
	if v.room -= n; n < 0 || v.room < 0 {
		v.room, n = -1, 0
	}
	return t.Vector(offset), n
}

func (v *verifier) schema(t flatbuffers.Table) {
	v.vector(t, schemaPairs)
	v.fields(t, schemaFields, 0)
}

func (v *verifier) fields(t flatbuffers.Table, slot flatbuffers.VOffsetT, depth int) {
	if depth > limits.GroupDepth {
		v.room = -1
	}
	start, n := v.vector(t, slot)
	for i := range flatbuffers.UOffsetT(n) {
		field := flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start + 4*i)}
		if union, present := child(field, fieldType); present && field.GetByteSlot(fieldTypeKind, 0) == unionKind {
			v.vector(union, unionIDs)
		}
		v.vector(field, fieldPairs)
		v.fields(field, fieldChildren, depth+1)
	}
}

func (v *verifier) batch(t flatbuffers.Table) {
	v.vector(t, batchNodes)
	_, buffers := v.vector(t, batchBuffers)
	start, n := v.vector(t, batchViewCounts)
	for i := range flatbuffers.UOffsetT(n) {
		if t.GetUint64(start+8*i) > uint64(buffers) {
			v.room = -1
		}
	}
}

// Fields returns the fields in a serialized schema, or nil if it is damaged.
func Fields(serialized []byte) (fields []arrow.Field) {
	r := part.NewReader(context.Background(), source.Memory("schema", serialized), int64(len(serialized)), nil)
	_ = r.Decode(Format, func() error {
		schema, err := (&table{isStream: true}).index(r)
		if err == nil {
			fields = schema.Fields()
		}
		return err
	})
	return fields
}

// checkDictionary refuses a dictionary that is longer than its buffers allow, before memory is taken for its copy.
func checkDictionary(data arrow.ArrayData) error {
	if _, ok := data.DataType().(*arrow.DictionaryType); !ok {
		return nil
	}
	bits := 8 // for a dictionary of just NULL, which has no buffers
	for _, buffer := range data.Dictionary().Buffers() {
		if buffer != nil {
			bits += 8 * buffer.Len()
		}
	}
	if data.Dictionary().Len() > bits {
		return errors.New("a dictionary declares more values than it holds")
	}
	return nil
}
