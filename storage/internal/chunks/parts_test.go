package chunks

import (
	"testing"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
)

func TestOnlyThePartOfAPlainChunkIsFetched(t *testing.T) {
	const height, width = 100, 1000
	f := &fake{shape: []int{2 * height, width}, chunk: []int{height, width}, base: 10, isRemote: true}
	v := f.variable(t)
	point := grid.Box{{{Lo: 150, Hi: 151}}, {{Lo: 7, Hi: 8}}}
	tiles := []grid.Box{rows(10, 20, width), rows(20, 30, width), rows(30, 40, width), rows(40, 50, width)}
	for name, c := range map[string]struct {
		ahead           grid.Box
		boxes           []grid.Box
		off             bool
		requests, bytes int64
	}{
		"a point":           {boxes: []grid.Box{point}, requests: 1, bytes: 4},
		"switched off":      {boxes: []grid.Box{point}, off: true, requests: 1, bytes: 4 * height * width},
		"across two chunks": {boxes: []grid.Box{rows(99, 101, width)}, requests: 1, bytes: 8 * width},
		"most of a chunk":   {boxes: []grid.Box{rows(0, 60, width)}, requests: 1, bytes: 4 * height * width},
		"announced tiles":   {ahead: rows(10, 50, width), boxes: tiles, requests: 1, bytes: 4 * 40 * width},
		"stray tiles":       {boxes: tiles, requests: strayParts + 1, bytes: 4 * (20 + height) * width},
	} {
		t.Run(name, func(t *testing.T) {
			s, clock := newSession(t, plenty), new(meter.Clock)
			if c.off {
				s.Off = shortcut.PartialFetches
			}
			f.reads.Store(0)
			if c.ahead != nil {
				done, err := s.ReadAhead(t.Context(), []grid.Want{{Variable: v, Box: c.ahead}})
				must(t, err)
				defer done()
			}
			r := s.NewReader(v, grid.Once, clock)
			defer r.Close()
			for _, box := range c.boxes {
				var got vec.Vector
				must(t, r.Read(t.Context(), box, &got))
				values := vec.Values[int64](&got)
				for place := range positions(box) {
					if values[0] != int64(f.value(place)) {
						t.Fatalf("%v is %d", place, values[0])
					}
					values = values[1:]
				}
			}
			if f.reads.Load() != c.requests || clock.BytesRead != c.bytes {
				t.Errorf("%d requests for %d bytes, want %d for %d", f.reads.Load(), clock.BytesRead, c.requests, c.bytes)
			}
		})
	}
}
