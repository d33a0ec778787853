package task

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/data/types"
)

func FuzzParse(f *testing.F) {
	spec := NewSpec()
	spec.Parts, spec.SQL, spec.Params = 3, "SELECT $1, $2", []Param{ParamOf(types.FloatValue(math.Inf(-1))), ParamOf(types.TextValue("\xff"))}
	f.Add(spec.JSON())
	f.Add([]byte(`{"format": 99, "task": "next"}`))
	f.Add([]byte(`null`))
	f.Fuzz(func(t *testing.T, text []byte) {
		spec, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(spec.JSON()); err != nil || again.Query() != spec.Query() {
			t.Errorf("%s does not survive a second trip: %v", text, err)
		}
	})
}

func FuzzVerify(f *testing.F) {
	var whole bytes.Buffer
	records, _ := array.NewRecordReader(arrow.NewSchema(nil, nil), nil)
	if err := Write(&whole, records, func(uint32) Seal { return Seal{Query: "q", Task: 7} }); err != nil {
		f.Fatal(err)
	}
	f.Add(whole.Bytes())
	f.Add(whole.Bytes()[:whole.Len()-1])
	f.Add(make([]byte, footerBytes))
	f.Add(slices.Insert(bytes.Clone(whole.Bytes()), 4, 0))
	f.Fuzz(func(t *testing.T, result []byte) {
		seal, err := verify(bytes.NewReader(result))
		if intact := bytes.Equal(result, whole.Bytes()); intact != (err == nil) || intact && seal.Task != 7 {
			t.Errorf("got %v and %v for %q", seal, err, result)
		}
	})
}
