// Package filter turns HDF5's filters into stages of a chain of codecs.
package filter

import (
	"fmt"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// The registered numbers of filters.
const (
	deflateID     = 1
	shuffleID     = 2
	fletcherID    = 3
	szipID        = 4
	nBitID        = 5
	scaleOffsetID = 6
	bzip2ID       = 307
	lzfID         = 32000
	bloscID       = 32001
	lz4ID         = 32004
	bitshuffleID  = 32008
	zstdID        = 32015
)

// parameters are a filter's settings.
type parameters []uint32

// at returns a parameter, or 0 if the writer left it out.
func (p parameters) at(i int) int {
	if i >= len(p) {
		return 0
	}
	return int(p[i])
}

// Stage returns what undoes a filter on cells of a type. It is nil if the filter changes nothing.
func Stage(f hdf5.Filter, cells hdf5.Datatype) (codec.Stage, error) {
	p := parameters(f.Parameters)
	switch f.ID {
	case deflateID:
		return codec.Zlib(), nil
	case shuffleID:
		return codec.Shuffle(p.at(0)), nil
	case fletcherID:
		return codec.Fletcher32(), nil
	case szipID:
		return szipStage{codec.Compressor("szip", p.szip)}, nil
	case nBitID:
		if p.at(1) != 0 { // every bit is significant
			return nil, nil
		}
	case scaleOffsetID:
		return scaleOffsetStage(p, cells)
	case bzip2ID:
		return codec.Bzip2(), nil
	case lzfID:
		return codec.Compressor("LZF", decodeLZF), nil
	case bloscID:
		return codec.Blosc(bloscCompressor(p.at(6)), p.at(5)), nil
	case lz4ID:
		return codec.Compressor("LZ4", decodeLZ4), nil
	case bitshuffleID: // after two numbers of its version
		if stage, known := codec.Bitshuffle(p.at(2), p.at(3), p.at(4)); known {
			return stage, nil
		}
	case zstdID:
		return codec.Zstd(), nil
	}
	return nil, fault.New(fault.ErrUnsupported, "the HDF5 filter %s is not supported", describe(f))
}

func bloscCompressor(code int) string {
	if names := [...]string{"blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"}; code < len(names) {
		return names[code]
	}
	return ""
}

func describe(f hdf5.Filter) string {
	name := f.Name
	switch f.ID {
	case nBitID:
		name = "n-bit"
	case bitshuffleID:
		name = "bitshuffle"
	case 32013:
		name = "ZFP"
	case 32017:
		name = "SZ"
	case 32026:
		name = "Blosc2"
	}
	if name == "" {
		return fmt.Sprint(f.ID)
	}
	return fmt.Sprintf("%d (%.40q)", f.ID, name)
}
