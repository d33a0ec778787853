package zarr

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

const shardingName = "sharding_indexed"

// chunkSpec is what a codec of version 3 is given to encode.
type chunkSpec struct {
	shape []int
	dataType
	fill     []byte
	filtered bool // a codec has changed the cells, so that fill is not one of them
	depth    int  // the number of shards around the chunk
}

// parseCodecs returns the levels of sharding that can be read piece by piece,
// outermost first, and the stages within them. It leaves the innermost chunk in spec.
func parseCodecs(list jsondoc.Value, spec *chunkSpec) (levels []*sharding, stages []codec.Stage, err error) {
	for list.Len() == 1 {
		var name string
		var config jsondoc.Value
		for only := range list.Items() {
			name, config = extension(only)
		}
		if name != shardingName {
			break
		}
		level, err := parseSharding(config, spec)
		if err != nil {
			return nil, nil, err
		}
		levels, list = append(levels, level), config.Get("codecs")
	}
	stages, err = stagesV3(list, *spec)
	return levels, stages, err
}

// stagesV3 reads codecs from cells to cells, one from cells to bytes, and then those from bytes to bytes.
func stagesV3(list jsondoc.Value, spec chunkSpec) ([]codec.Stage, error) {
	if err := checkCodecCount(list); err != nil {
		return nil, err
	}
	stages, serialized := make([]codec.Stage, 0, 4), false
	for item := range list.Items() {
		name, config := extension(item)
		var stage codec.Stage
		var err error
		takesCells, givesBytes := true, true
		switch name {
		case "transpose":
			stage, err = spec.transpose(config.Get("order"))
			givesBytes = false
		case "scale_offset":
			stage, err = spec.scaleOffset(config)
			givesBytes = false
		case "bytes", "endian":
			stage, err = spec.byteOrder(config.Get("endian"))
		case "vlen-utf8", "vlen-bytes":
			stage = codec.VarLen(name)
		case shardingName:
			if spec.Class == format.VarText {
				stages = append(stages, codec.VarLen("text"))
			}
			stage, err = parseWholeShard(config, spec)
		default:
			stage, err = spec.borrowed(name, config)
			takesCells, givesBytes = false, false
		}
		if err != nil {
			return nil, err
		}
		if serialized && takesCells {
			return nil, corrupt("the codec %q comes after the cells have become bytes", name)
		}
		stages, serialized = append(stages, stage), serialized || givesBytes
	}
	if !serialized {
		return nil, invalid("list of codecs", list)
	}
	return stages, nil
}

// borrowed makes the stage of a codec that version 3 shares with numcodecs.
func (s *chunkSpec) borrowed(name string, config jsondoc.Value) (codec.Stage, error) {
	id, prefixed := strings.CutPrefix(name, "numcodecs.")
	if !prefixed && !slices.Contains([]string{"blosc", "zstd", "gzip", "crc32c", "zlib", "bz2", "bitround"}, id) {
		return nil, unknownCodec(name)
	}
	stage, known, err := numcodec(id, config, &s.dataType, false)
	if !known {
		return nil, unknownCodec(name)
	}
	s.filtered = s.filtered || id != "bitround"
	return stage, err
}

// scaleOffset reads a scale and an offset, which are written as fill values are.
func (s *chunkSpec) scaleOffset(config jsondoc.Value) (codec.Stage, error) {
	number, ok := s.number()
	if !ok || s.Class != format.Int && s.Class != format.Uint && s.Class != format.Float {
		return nil, unsupported("the codec \"scale_offset\" is supported only for numbers")
	}
	number.BigEndian, s.filtered = false, true
	factors := map[string]uint64{"scale": number.BitsOf(1), "offset": 0}
	for name := range factors {
		if given := config.Get(name); given.Kind() != jsondoc.Null {
			if factors[name], ok = fillBits(given, number); !ok {
				return nil, invalid(name, given)
			}
		}
	}
	stage, ok := codec.ScaleOffset(number, factors["scale"], factors["offset"])
	if !ok {
		return nil, invalid("scale", config.Get("scale"))
	}
	return stage, nil
}

func (s *chunkSpec) byteOrder(endian jsondoc.Value) (codec.Stage, error) {
	switch {
	case endian.Text() == "big":
		return codec.BigEndian(s.wordSize()), nil
	case endian.Text() == "little" || endian.Kind() == jsondoc.Null:
		return nil, nil
	}
	return nil, invalid("byte order", endian)
}

func (s *chunkSpec) transpose(value jsondoc.Value) (codec.Stage, error) {
	axes := make([]int, len(s.shape))
	for dim := range axes {
		axes[dim] = dim
	}
	order := axes
	switch value.Text() { // drafts of the specification had these names
	case "C":
	case "F":
		slices.Reverse(order)
	default:
		var err error
		if order, err = parseShape("order", value); err != nil || !slices.Equal(slices.Sorted(slices.Values(order)), axes) {
			return nil, invalid("transpose order", value)
		}
	}
	stage, stored := codec.Transpose(s.shape, order), make([]int, len(order))
	for i, dim := range order {
		stored[i] = s.shape[dim]
	}
	s.shape = stored
	return stage, nil
}

func checkCodecCount(list jsondoc.Value) error {
	if list.Len() > limits.Codecs {
		return fault.New(fault.ErrLimit, "%d codecs are over the limit of %d", list.Len(), limits.Codecs)
	}
	return nil
}
