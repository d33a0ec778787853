package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// drawn draws a variable on axes of the given names, each with the coordinates 1 and 0.
func drawn(t *testing.T, format string, dims []string, values ...float64) *bytes.Buffer {
	double := types.Of(types.Float64)
	v := &gridding.Variable{Name: "a<b", Type: double, Attrs: types.Attrs{{Name: "units", Value: "K"}}}
	g := &gridding.Grid{Variables: []*gridding.Variable{v}}
	for d, name := range dims {
		g.Dims = append(g.Dims, gridding.Dim{Name: name, Len: 2, Values: vec.From(double, 1.0, 0.0)})
		g.Variables = append(g.Variables, &gridding.Variable{Name: name, Type: double, Axis: true, Dims: []int{d}})
		v.Dims, v.Shape = append(v.Dims, d), append(v.Shape, 2)
	}
	out := new(bytes.Buffer)
	f, err := new(Style).newFigure(format, nil)
	sink := &painter{figure: f, memory: budget.Unlimited(), values: map[int][]float64{}}
	if err == nil {
		err = sink.Begin(g)
	}
	if err == nil {
		_ = sink.Put(0, gridding.Chunk{Shape: v.Shape, Values: vec.From(double, values...)})
		err = errors.Join(sink.Finish(), f.encode(out))
	}
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestNorthIsUpAndMissingIsBlank(t *testing.T) {
	// Longitude comes first: north-east, south-east, north-west, south-west.
	picture, err := png.Decode(drawn(t, "png", []string{"lon", "lat"}, 9, math.NaN(), 1, 1))
	if err != nil {
		t.Fatal(err)
	}
	size := picture.Bounds().Size()
	for _, c := range []struct {
		x, y int // in tenths
		want color.RGBA
	}{{7, 3, color.RGBA{0xfd, 0xe7, 0x25, 0xff}}, {7, 7, color.RGBA{0xff, 0xff, 0xff, 0xff}}, {3, 7, color.RGBA{0x44, 0x01, 0x54, 0xff}}} {
		if got := color.RGBAModel.Convert(picture.At(size.X*c.x/10, size.Y*c.y/10)); got != c.want {
			t.Errorf("at %d, %d: got %v, want %v", c.x, c.y, got, c.want)
		}
	}
}

func TestSVGNamesItsAxes(t *testing.T) {
	for _, values := range [][]float64{{1, 2}, {3, 3}, {math.NaN(), math.Inf(1)}, {-1e300, 1e300}} {
		var document struct {
			Texts []string `xml:"text"`
		}
		err := xml.NewDecoder(drawn(t, "svg", []string{"step"}, values...)).Decode(&document)
		if err != nil || !slices.Contains(document.Texts, "a<b [K]") || !slices.Contains(document.Texts, "step") {
			t.Errorf("%v: got %q, %v", values, document.Texts, err)
		}
	}
}

func TestDateTicksFollowTheCalendar(t *testing.T) {
	for _, c := range []struct {
		from, to, want string
		most           int
	}{
		{"2000-02-29", "2000-03-01", "2000-02-29 2000-02-30 2000-03-01", 3},
		{"2000-02-10", "2000-11-20", "2000-04 2000-07 2000-10", 4},
		{"1849-01-01", "2001-01-01", "1850 1900 1950 2000", 4},
	} {
		lo, _ := calendar.Day360.ParseInstant(c.from)
		hi, _ := calendar.Day360.ParseInstant(c.to)
		var labels []string
		for _, tick := range dateTicks(calendar.Day360, float64(lo), float64(hi), c.most) {
			labels = append(labels, tick.label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestUnevenCellsMeetHalfwayButLeaveGaps(t *testing.T) {
	c := cellsOf(quantity{values: []float64{0, 2, 6, 100, 102}})
	if !slices.Equal(c.lo, []float64{-1, 1, 4, 99, 101}) || !slices.Equal(c.hi, []float64{1, 4, 8, 101, 103}) {
		t.Errorf("got %v to %v", c.lo, c.hi)
	}
}
