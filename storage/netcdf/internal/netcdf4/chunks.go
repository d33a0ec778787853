package netcdf4

import (
	"context"

	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/flat"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// chunkLocator finds the chunks of a chunked dataset.
type chunkLocator struct {
	file     source.File
	chunking *hdf5.Chunking
	cellType hdf5.Datatype
	filters  []codec.Stage // nil for one that changes nothing
	chain    *codec.Chain  // of them all
}

func (l *chunkLocator) Key(index []int) string { return flat.Key(index) }

func (l *chunkLocator) Locate(ctx context.Context, index []int) (format.Chunk, error) {
	extent, err := l.chunking.Find(ctx, index)
	if err != nil || extent.Absent {
		return format.Chunk{Absent: err == nil}, err
	}
	chain := l.chain
	if extent.Skipped != 0 {
		if chain, err = l.newChain(extent.Skipped); err != nil {
			return format.Chunk{}, err
		}
	}
	return format.Chunk{File: l.file, Offset: extent.Offset, Length: extent.Length, Decoder: chain}, nil
}

// newChain returns the decoder of a chunk that skipped the filters whose bits are set.
func (l *chunkLocator) newChain(skipped uint32) (*codec.Chain, error) {
	var stages []codec.Stage
	if l.cellType.BigEndian {
		stages = append(stages, codec.BigEndian(l.cellType.Size))
	}
	for i, stage := range l.filters {
		if skipped>>i&1 == 0 {
			stages = append(stages, stage)
		}
	}
	return codec.NewChain(l.chunking.Shape, l.cellType.Size, stages...)
}
