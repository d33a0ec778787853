package arrowconv_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/vec"
)

func TestFromArrayOfASlice(t *testing.T) {
	for _, c := range []struct {
		of          arrow.DataType
		value, want string
		err         error
	}{
		{arrow.PrimitiveTypes.Uint16, "65535", "65535", nil},
		{arrow.FixedWidthTypes.Boolean, "true", "true", nil},
		{&arrow.Decimal32Type{Precision: 5, Scale: 2}, `"-1.15"`, "-1.15", nil},
		{&arrow.Decimal256Type{Precision: 50, Scale: 30}, `"0.3"`, "0.3", nil},
		{arrow.BinaryTypes.LargeString, `"é"`, "é", nil},
		{arrow.FixedWidthTypes.Date64, `"1969-12-31"`, "1969-12-31", nil},
		{arrow.FixedWidthTypes.Timestamp_ns, "-1", "1969-12-31 23:59:59.999999", nil},
		{arrow.FixedWidthTypes.Timestamp_s, "100000000000000", "", fault.ErrValue},
		{arrow.ListOf(arrow.PrimitiveTypes.Int8), "[1]", "", fault.ErrUnsupported},
	} {
		whole, _, err := array.FromJSON(memory.DefaultAllocator, c.of, strings.NewReader("[null, "+c.value+", null]"))
		if err != nil {
			t.Fatal(err)
		}
		var got vec.Vector
		switch err := arrowconv.FromArray(&got, array.NewSlice(whole, 1, 3)); {
		case !errors.Is(err, c.err):
			t.Errorf("%s: got %v, want %v", c.of, err, c.err)
		case err == nil && (got.Value(0).String() != c.want || !got.IsNull(1)):
			t.Errorf("%s: got %s, %s; want %s, NULL", c.of, got.Value(0), got.Value(1), c.want)
		}
	}
}
