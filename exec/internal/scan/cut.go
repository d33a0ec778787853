package scan

import (
	"iter"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// maxTileCells keeps the size of any tile in an int.
const maxTileCells = 1 << 62

// cut yields a box in tiles, in a Box that it reuses. A tile has at most `cells`
// cells over each of the spans. With one span of all dimensions, the tiles
// are consecutive runs of the box in C order, whatever their size.
func cut(box grid.Box, spans []vec.Dims, cells int) iter.Seq[grid.Box] {
	return func(yield func(grid.Box) bool) {
		extents, tile := tileExtents(box, spans, cells), make(grid.Box, len(box))
		var walk func(d int) bool
		walk = func(d int) bool {
			if d == len(box) {
				return yield(tile)
			}
			for rest, used := box[d], 0; len(rest) > 0; {
				tile[d] = tile[d][:0]
				for room := extents[d]; room > 0 && len(rest) > 0; {
					n := min(room, rest[0].Len()-used)
					tile[d] = append(tile[d], grid.Range{Lo: rest[0].Lo + used, Hi: rest[0].Lo + used + n})
					if room, used = room-n, used+n; used == rest[0].Len() {
						rest, used = rest[1:], 0
					}
				}
				if !walk(d + 1) {
					return false
				}
			}
			return true
		}
		walk(0)
	}
}

// tileExtents fills each span's room from the innermost dimension outwards.
func tileExtents(box grid.Box, spans []vec.Dims, cells int) []int {
	extents, room, total := make([]int, len(box)), make([]int, len(spans)), maxTileCells
	for i := range room {
		room[i] = cells
	}
	for d := len(box) - 1; d >= 0; d-- {
		length := box[d].Len()
		most := min(length, total)
		for i, span := range spans {
			if span.Has(d) {
				most = min(most, room[i])
			}
		}
		tiles := (length-1)/most + 1
		extents[d] = (length-1)/tiles + 1 // even, so that the last is no sliver
		total /= extents[d]
		for i, span := range spans {
			if span.Has(d) {
				if room[i] /= extents[d]; tiles > 1 {
					room[i] = 1
				}
			}
		}
	}
	return extents
}
