package geotiff

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/geotiff/internal/crs"
	"github.com/ravelsql/ravel/storage/geotiff/internal/tiff"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// The tags that place an image.
const (
	tagPixelScale     tiff.Tag = 33550
	tagTiePoints      tiff.Tag = 33922
	tagTransformation tiff.Tag = 34264
)

// transform takes the corner of a pixel to the map. It is in the order of GDAL's GeoTransform, and zero for none.
type transform struct{ x, xPerColumn, xPerRow, y, yPerColumn, yPerRow float64 }

// fromCentre moves a transform that was of the centres of pixels.
func (t transform) fromCentre() transform {
	t.x -= (t.xPerColumn + t.xPerRow) / 2
	t.y -= (t.yPerColumn + t.yPerRow) / 2
	return t
}

// placed is false too for the identity, which is what some writers put for none.
func (t transform) placed() bool {
	sum := t.x + t.xPerColumn + t.xPerRow + t.y + t.yPerColumn + t.yPerRow
	return t.xPerColumn*t.yPerRow != t.xPerRow*t.yPerColumn && t != transform{xPerColumn: 1, yPerRow: 1} && !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

func (t transform) String() string {
	var numbers []string
	for _, n := range []float64{t.x, t.xPerColumn, t.xPerRow, t.y, t.yPerColumn, t.yPerRow} {
		numbers = append(numbers, strconv.FormatFloat(n, 'f', -1, 64))
	}
	return strings.Join(numbers, " ")
}

func (s *scene) readPlacement(fields *tiff.Fields) {
	var whole bool
	s.keys, whole = crs.ParseKeys(fields.Numbers(crs.TagKeys), fields.Numbers(crs.TagNumbers), string(fields.Bytes(crs.TagTexts)))
	if !whole {
		s.keys = crs.Keys{}
		s.warn("its GeoKeys are damaged, so it has no coordinate system")
	}
	if name := s.keys.Name(); name != "" {
		s.attrs = append(s.attrs, types.Attr{Name: "crs_name", Value: strings.ToValidUTF8(name, "?")})
	}
	// A tie point is a column, a row and a value, then an x, a y and a height.
	scale, tie, matrix := fields.Numbers(tagPixelScale), fields.Numbers(tagTiePoints), fields.Numbers(tagTransformation)
	switch {
	case len(scale) >= 2 && scale[0] != 0 && scale[1] != 0 && len(tie) >= 6:
		if scale[1] < 0 {
			s.warn("its pixels have a negative height; north is taken to be up, as GDAL takes it")
		}
		height := math.Abs(scale[1])
		s.transform = transform{x: tie[3] - float64(tie[0]*scale[0]), xPerColumn: scale[0], y: tie[4] + float64(tie[1]*height), yPerRow: -height}
		if band := &s.bands[0]; len(scale) > 2 && scale[2] != 0 && len(s.bands) == 1 && s.keys.HasHeights() && band.scale+band.offset == "" {
			band.scale, band.offset = fmt.Sprint(scale[2]), fmt.Sprint(tie[5]-float64(tie[2]*scale[2]))
		}
	case len(matrix) == 16:
		s.transform = transform{matrix[3], matrix[0], matrix[1], matrix[7], matrix[4], matrix[5]}
	}
	if s.keys.AtPoints() {
		s.transform = s.transform.fromCentre()
	}
}

// coordinates returns the axes, if the image lies along those of its map, and the grid mapping.
func (s *scene) coordinates() (arrays []*format.Array) {
	t, full := s.transform, s.page.levels[0]
	if !t.placed() {
		return nil
	}
	wider, taller := float64(full.Width)/float64(s.image.Width), float64(full.Height)/float64(s.image.Height)
	t = transform{t.x, t.xPerColumn * wider, t.xPerRow * taller, t.y, t.yPerColumn * wider, t.yPerRow * taller}
	system, rotated := s.keys.System(), t.xPerRow != 0 || t.yPerColumn != 0
	if s.mapped = system != nil || rotated; system == nil {
		system = new(crs.System)
	}
	if !rotated {
		arrays = append(arrays,
			axis{t.y, t.yPerRow, s.image.Height}.array("y", system.Y),
			axis{t.x, t.xPerColumn, s.image.Width}.array("x", system.X))
	}
	if s.mapped {
		arrays = append(arrays, &format.Array{
			Name: mappingName, Dims: []string{}, Element: format.Element{Class: format.Int, Size: 4}, Chunks: noChunks{}, Seekable: true,
			Attrs: append(system.Mapping, types.Attr{Name: "GeoTransform", Value: t.String()}),
		})
	}
	return arrays
}

// axisChunk is how many positions of an axis are worked out at a time.
const axisChunk = 1 << 14

// axis is the centres of evenly spaced pixels. It makes each chunk when it is located.
type axis struct {
	edge, step float64
	length     int
}

func (a axis) array(name string, attrs types.Attrs) *format.Array {
	return &format.Array{
		Name: name, Dims: []string{name}, Shape: []int{a.length}, Attrs: attrs, Element: format.Element{Class: format.Float, Size: 8},
		ChunkShape: []int{min(a.length, axisChunk)}, Seekable: true, Chunks: a,
	}
}

func (axis) Key(index []int) string { return strconv.Itoa(index[0]) }

func (a axis) Locate(_ context.Context, index []int) (format.Chunk, error) {
	n := min(a.length, axisChunk)
	cells := make([]byte, 0, 8*n)
	for i := range n {
		centre := a.edge + float64(a.step*(float64(index[0]*n+i)+0.5)) // not fused, so that it is the same on every machine
		cells = binary.LittleEndian.AppendUint64(cells, math.Float64bits(centre))
	}
	plain, err := codec.NewChain([]int{n}, 8)
	return format.Chunk{Inline: cells, Length: int64(len(cells)), Decoder: plain}, err
}

// noChunks locates a scalar that is there only for its attributes.
type noChunks struct{}

func (noChunks) Key([]int) string { return "0" }

func (noChunks) Locate(context.Context, []int) (format.Chunk, error) {
	return format.Chunk{Absent: true}, nil
}
