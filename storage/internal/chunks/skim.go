package chunks

import (
	"context"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/convert"
)

// Skim implements grid.Skimmer. It makes the calls to cursors that Read would.
func (r *reader) Skim(ctx context.Context, box grid.Box) (bytes int64, err error) {
	r.own.onDisk.ctx = ctx
	for a, part := range arraysIn(r.cells, box) {
		if a.cellSize == 0 {
			continue
		}
		unconverted := &Array{kind: a.kind, converter: discard{}, edges: a.edges, uneven: a.uneven, chunkCells: a.chunkCells, cellSize: a.cellSize}
		r.piece = r.piece.first(a.edges, part)
		for more := true; more; more = r.piece.next(a.edges, part) {
			chunk := a.chunkOf(r.piece)
			cursor, err := r.enter(ctx, chunk, false)
			if cursor != nil {
				err = r.copier.copy(unconverted, cursor, r.piece, part, new(vec.Vector))
				bytes += int64(r.copier.copied)
			}
			if err != nil {
				return 0, chunk.blame(err)
			}
		}
	}
	return bytes, nil
}

type discard struct{}

func (discard) Convert(*vec.Vector, int, []byte) convert.Loss { return 0 }
