package cf

import (
	"reflect"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// The conventions themselves are tested on files, in package storage.

func TestUsedAttributesAreLeftOut(t *testing.T) {
	kept := types.Attrs{{Name: "units", Value: "K"}, {Name: "valid_min", Value: []int16{0}}}
	packing := types.Attrs{{Name: "scale_factor", Value: []float64{2}}, {Name: "_FillValue", Value: []int16{1}}}
	array := &format.Array{Element: format.Element{Class: format.Int, Size: 2}, Attrs: append(packing, kept...)}
	if got := Decode(array, Options{Mask: true, Scale: true, Times: true}, Context{}); !reflect.DeepEqual(got.Attrs, kept) || got.Stored != "int16, packed" {
		t.Errorf("got %v, stored as %q", got.Attrs, got.Stored)
	}
	if got := Decode(array, Options{}, Context{}); !reflect.DeepEqual(got.Attrs, array.Attrs) {
		t.Errorf("with decoding off, got %v", got.Attrs)
	}
}

// FuzzDecode checks that any attributes give a rule that can convert any cells, and times that have labels.
func FuzzDecode(f *testing.F) {
	f.Add("days since 1-1-1 00:00:0.0", "standard", "-999", "0.5", []byte("\x00\x01\xff\x7f\x80\x00\x00\x80"))
	f.Add("months since 1960-01", "360", "0x7fc00000", "", []byte("12345678"))
	f.Add("ns since -270000-1-1 1:00 0:00", "noleap", "NaN", "1e300", []byte("\xff\xff\xff\xff\xff\xff\xff\x7f"))
	f.Fuzz(func(t *testing.T, units, calendar, fill, scale string, cells []byte) {
		attrs := types.Attrs{{Name: "units", Value: units}, {Name: "calendar", Value: calendar}, {Name: "_FillValue", Value: fill}, {Name: "valid_max", Value: fill}}
		if scale != "" {
			attrs = append(attrs, types.Attr{Name: "scale_factor", Value: scale})
		}
		for _, class := range []format.Class{format.Int, format.Uint, format.Float} {
			for _, size := range []int{2, 4, 8} {
				array := &format.Array{Element: format.Element{Class: class, Size: size}, Attrs: attrs}
				rule := Decode(array, Options{true, true, true, true}, Context{Elapsed: true}).Rule
				dst := vec.New(rule.Type, len(cells)/size)
				convert.New(&rule).Convert(dst, 0, cells[:dst.Len()*size])
				for i := range dst.Len() {
					if v, in := dst.Value(i), rule.Type.Calendar; rule.Type.IsInstant() && !v.Null {
						if back, ok := in.Instant(in.Fields(v.Int)); !ok || back != v.Int {
							t.Fatalf("the instant %d has no label", v.Int)
						}
					}
				}
			}
		}
	})
}

func TestDigitsAreADateOnlyOnAnAxisOrInACalendar(t *testing.T) {
	units := types.Attr{Name: "units", Value: "day as %Y%m%d.%f"}
	for _, c := range []struct {
		name  string
		attrs types.Attrs
		want  types.Kind
	}{
		{"time", types.Attrs{units}, types.Timestamp},
		{"Date", types.Attrs{units}, types.Float64},
		{"Date", types.Attrs{units, {Name: "calendar", Value: "noleap"}}, types.Timestamp},
	} {
		array := &format.Array{Name: c.name, Dims: []string{"time"}, Attrs: c.attrs, Element: format.Element{Class: format.Float, Size: 8}}
		if got := Decode(array, Options{Times: true}, Context{}).Rule.Type; got.Kind != c.want {
			t.Errorf("%s with %v is %s", c.name, c.attrs, got)
		}
	}
}
