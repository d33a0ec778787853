package zarr

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// stagesV2 reads the order, the filters and the compressor. It notes in t whether its objects are bytes.
func stagesV2(meta jsondoc.Value, t *dataType, chunk []int) ([]codec.Stage, error) {
	stages := make([]codec.Stage, 0, 4)
	if t.bigEndian {
		stages = append(stages, codec.BigEndian(t.wordSize()))
	}
	switch order := meta.Get("order"); {
	case order.Text() == "F":
		stages = append(stages, codec.FortranOrder(chunk))
	case order.Text() != "C" && order.Kind() != jsondoc.Null:
		return nil, invalid("order", order)
	}
	filters := meta.Get("filters")
	if kind := filters.Kind(); kind != jsondoc.Array && kind != jsondoc.Null {
		return nil, invalid("list of filters", filters)
	}
	if err := checkCodecCount(filters); err != nil {
		return nil, err
	}
	configs := slices.Collect(filters.Items())
	if compressor := meta.Get("compressor"); compressor.Kind() != jsondoc.Null {
		configs = append(configs, compressor)
	}
	current := *t
	for _, config := range configs {
		id := config.Get("id").Text()
		if id == "" {
			return nil, invalid("codec", config)
		}
		stage, known, err := numcodec(id, config, &current, true)
		if !known {
			err = unknownCodec(id)
		}
		if err != nil {
			return nil, err
		}
		stages = append(stages, stage)
		t.binary = t.binary || id == "vlen-bytes"
	}
	return stages, nil
}

func unknownCodec(name string) error { return unsupported("the codec %q is not supported", name) }

// numcodec makes the stage for an ID of the numcodecs library. It is given
// cells of type t, which it changes to the type that it stores. Filters pass on bytes in
// their types' order only in version 2: in version 3 they pass on values, which a later codec orders.
func numcodec(id string, config jsondoc.Value, t *dataType, ordered bool) (stage codec.Stage, known bool, err error) {
	switch id {
	case "blosc":
		stage = codec.Blosc(config.Get("cname").Text(), bloscShuffle(config.Get("shuffle")))
	case "zstd":
		stage = codec.Zstd()
	case "zlib":
		stage = codec.Zlib()
	case "gzip":
		stage = codec.Gzip()
	case "lz4":
		stage = codec.LZ4()
	case "bz2":
		stage = codec.Bzip2()
	case "lzma":
		stage, err = lzmaStage(config)
	case "crc32c":
		stage = codec.CRC32C(checksumPlace(config, codec.AtEnd))
	case "crc32":
		stage = codec.CRC32(checksumPlace(config, codec.AtStart))
	case "adler32":
		stage = codec.Adler32(checksumPlace(config, codec.AtStart))
	case "fletcher32":
		stage = codec.Fletcher32()
	case "shuffle":
		stage, err = shuffleStage(config.Get("elementsize"), *t)
	case "bitround":
		stage = codec.Lossy("bit-round")
	case "packbits":
		stage = codec.PackBits()
	case "vlen-utf8", "vlen-bytes":
		stage = codec.VarLen(id)
	case "delta", "fixedscaleoffset", "quantize", "astype":
		stage, err = numberFilter(id, config, t, ordered)
	default:
		return nil, false, nil
	}
	return codec.Tuned(stage, intOr(config.Get("level"), intOr(config.Get("clevel"), 1)), t.Size), true, err
}

func bloscShuffle(value jsondoc.Value) int {
	switch value.Text() {
	case "shuffle", "BYTE":
		return 1
	case "bitshuffle", "BIT":
		return 2
	}
	return intOr(value, 0)
}

func checksumPlace(config jsondoc.Value, fallback codec.Place) codec.Place {
	switch config.Get("location").Text() {
	case "start":
		return codec.AtStart
	case "end":
		return codec.AtEnd
	}
	return fallback
}

func shuffleStage(size jsondoc.Value, t dataType) (codec.Stage, error) {
	width := intOr(size, t.Size)
	if size.Text() == "0" { // NCZarr's way to say the size of the type
		width = t.Size
	}
	if width < 0 || width > limits.TextBytes {
		return nil, invalid("elementsize", size)
	}
	return codec.Shuffle(width), nil
}

func lzmaStage(config jsondoc.Value) (codec.Stage, error) {
	const rawFormat = 3
	if intOr(config.Get("format"), 0) != rawFormat {
		return codec.LZMA(), nil
	}
	var filters []codec.LZMAFilter
	for filter := range config.Get("filters").Items() {
		id, _ := filter.Get("id").Uint()
		properties := (intOr(filter.Get("pb"), 2)*5+intOr(filter.Get("lp"), 0))*9 + intOr(filter.Get("lc"), 3)
		filters = append(filters, codec.LZMAFilter{ID: id, Distance: intOr(filter.Get("dist"), 1), Properties: byte(properties)})
	}
	if len(filters) == 0 || len(filters) > limits.Codecs {
		return nil, invalid("list of LZMA filters", config.Get("filters"))
	}
	return codec.RawLZMA(filters), nil
}

func numberFilter(id string, config jsondoc.Value, t *dataType, ordered bool) (codec.Stage, error) {
	decodedKey, storedKey := "dtype", "astype"
	if id == "astype" {
		decodedKey, storedKey = "decode_dtype", "encode_dtype"
	}
	givenBigEndian := t.bigEndian
	decoded, err := filterType(id, config.Get(decodedKey), t)
	if err != nil {
		return nil, err
	}
	stored, err := filterType(id, config.Get(storedKey), t)
	if err != nil {
		return nil, err
	}
	if !ordered {
		if decoded.BigEndian != givenBigEndian && decoded.Size > 1 {
			return nil, unsupported("the codec %q takes another byte order than it is given, so the metadata does not say which was written", id)
		}
		decoded.BigEndian, stored.BigEndian = false, false
	}
	switch id {
	case "delta":
		return codec.Delta(decoded, stored), nil
	case "fixedscaleoffset":
		scale, hasScale := config.Get("scale").Float()
		offset, hasOffset := config.Get("offset").Float()
		if !hasScale || !hasOffset || scale == 0 || math.IsNaN(scale) {
			return nil, invalid("codec", config)
		}
		return codec.FixedScaleOffset(decoded, stored, scale, offset), nil
	}
	return codec.Cast(id, decoded, stored), nil
}

// filterType changes t to the type named, if there is one, and returns it as a number.
func filterType(id string, name jsondoc.Value, t *dataType) (number codec.Number, err error) {
	if name.Kind() != jsondoc.Null {
		if *t, err = parseDataType(name); err != nil {
			return number, err
		}
	}
	number, ok := t.number()
	if !ok || t.Class == format.Bool && id != "astype" {
		return number, unsupported("the codec %q is supported only for numbers", id)
	}
	return number, nil
}
