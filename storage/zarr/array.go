package zarr

import (
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// rootArrayName is the name of an array that is a whole store.
const rootArrayName = "value"

// array interprets a node. Whatever is wrong with it makes that one array Unsupported.
func (c *container) array(n *node) (array *format.Array, warning string) {
	array = &format.Array{Name: n.name(), Attrs: convertAttrs(n.attrs), Unsupported: n.broken}
	if n.path == "" {
		array.Name = rootArrayName
	}
	if n.broken != nil {
		return array, ""
	}
	if array.Shape, array.Unsupported = parseShape("shape", n.meta.Get("shape")); array.Unsupported != nil {
		return array, ""
	}
	if array.Dims = declaredDims(n); array.Dims != nil && len(array.Dims) != len(array.Shape) {
		if len(array.Dims) > 0 {
			warning = fmt.Sprintf("array %s has %d dimensions but names %d, so the names are ignored", array.Name, len(array.Shape), len(array.Dims))
		}
		array.Dims = nil
	}
	if n.version == 2 {
		array.Unsupported = c.describeV2(array, n)
	} else {
		array.Unsupported = c.describeV3(array, n)
	}
	if len(array.Shape) == 0 {
		array.Dims = []string{}
	}
	decodeFillAttr(array.Attrs, array.Element.Class, n.version)
	return array, warning
}

// declaredDims returns the names of an array's dimensions by any convention, or nil.
func declaredDims(n *node) []string {
	if names := texts(n.meta.Get("dimension_names")); slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		return names
	}
	if names := texts(n.attrs.Get(xarrayDimsKey)); names != nil {
		return names
	}
	return nczarrDims(nczarrSection(n, "array"))
}

func parseShape(field string, list jsondoc.Value) ([]int, error) {
	rank := list.Len()
	switch {
	case list.Kind() != jsondoc.Array:
		return nil, invalid(field, list)
	case rank > limits.Rank:
		return nil, fault.New(fault.ErrLimit, "an array of %d dimensions is over the limit of %d", rank, limits.Rank)
	}
	shape := make([]int, 0, rank)
	for item := range list.Items() {
		length := intOr(item, -1)
		if length < 0 {
			return nil, invalid(field, list)
		}
		shape = append(shape, length)
	}
	return shape, nil
}

// parseChunkShape reads the shape of the chunks that tile a shape.
func parseChunkShape(list jsondoc.Value, shape []int) ([]int, error) {
	chunk, err := parseShape("chunk shape", list)
	if err != nil {
		return nil, err
	}
	if len(chunk) != len(shape) {
		return nil, corrupt("chunks of shape %v do not fit the shape %v", chunk, shape)
	}
	for dim := range chunk {
		if chunk[dim] == 0 && shape[dim] > 0 {
			return nil, invalid("chunk shape", list)
		}
		chunk[dim] = max(chunk[dim], 1)
	}
	return chunk, nil
}

func (c *container) describeV2(array *format.Array, n *node) error {
	if err := n.checkVersion(); err != nil {
		return err
	}
	t, err := parseDataType(n.meta.Get("dtype"))
	if err != nil {
		return err
	}
	array.Element = t.Element
	if array.ChunkShape, err = parseChunkShape(n.meta.Get("chunks"), array.Shape); err != nil {
		return err
	}
	section := nczarrSection(n, "array")
	array.NetCDF = section.Kind() == jsondoc.Object
	if isNCZarrScalar(section, array.Shape) && array.ChunkShape[0] == 1 {
		array.Shape, array.ChunkShape, array.Dims = []int{}, []int{}, []string{}
	}
	stages, err := stagesV2(n.meta, &t, array.ChunkShape)
	if err != nil {
		return err
	}
	if array.Fill, array.FillMasks, err = parseFill(n.meta.Get("fill_value"), t); err != nil {
		return err
	}
	// Taking the fill for the missing value is xarray's convention, as are the names.
	array.FillMasks = array.FillMasks && array.Dims != nil
	keys := chunkKeys{folder: n.path}
	if keys.separator, err = parseSeparator(n.meta.Get("dimension_separator"), '.'); err != nil {
		return err
	}
	return c.connect(array, keys, nil, stages)
}

func (c *container) describeV3(array *format.Array, n *node) error {
	t, err := parseDataType(n.meta.Get("data_type"))
	if err != nil {
		return err
	}
	array.Element = t.Element
	if err := checkUnderstood(n.meta); err != nil {
		return err
	}
	keys, err := parseKeyEncoding(n.meta.Get("chunk_key_encoding"), n.path)
	if err != nil {
		return err
	}
	if array.Fill, _, err = parseFill(n.meta.Get("fill_value"), t); err != nil {
		return err
	}
	array.FillMasks = hasNodata(n, array)
	chunk := chunkSpec{dataType: t, fill: array.Fill}
	switch grid, config := extension(n.meta.Get("chunk_grid")); grid {
	case "":
		return invalid("chunk_grid", n.meta.Get("chunk_grid"))
	case "rectilinear":
		return c.connectRectilinear(array, config, keys, n.meta.Get("codecs"), chunk)
	case "regular":
		if chunk.shape, err = parseChunkShape(config.Get("chunk_shape"), array.Shape); err != nil {
			return err
		}
		return c.connectV3(array, keys, n.meta.Get("codecs"), chunk)
	default:
		return unsupported("the chunk grid %q is not supported", grid)
	}
}

// hasNodata reports whether an array is GDAL's, which keeps its nodata as the fill.
func hasNodata(n *node, array *format.Array) bool {
	return n.attrs.Get("_CRS").Kind() != jsondoc.Null && n.meta.Get("fill_value").Kind() != jsondoc.Null && array.Dims != nil
}

func (c *container) connectV3(array *format.Array, keys chunkKeys, codecs jsondoc.Value, chunk chunkSpec) error {
	shards, stages, err := parseCodecs(codecs, &chunk)
	if err != nil {
		return err
	}
	array.ChunkShape = chunk.shape
	return c.connect(array, keys, shards, stages)
}

// checkUnderstood refuses extensions that may change what the stored bytes mean.
func checkUnderstood(meta jsondoc.Value) error {
	for key, value := range meta.Members() {
		switch key {
		case "zarr_format", "node_type", "shape", "data_type", "chunk_grid", "chunk_key_encoding",
			"fill_value", "codecs", "attributes", "dimension_names":
		case "storage_transformers":
			for transformer := range value.Items() {
				if name, _ := extension(transformer); !isOptional(transformer) {
					return unsupported("the storage transformer %q is not supported", name)
				}
			}
		default:
			if value.Kind() != jsondoc.Null && !isOptional(value) && !isNCZarrKey(key) {
				return unsupported("the metadata extension %q is not supported", key)
			}
		}
	}
	return nil
}

// checkGroupUnderstood refuses a group with an extension, unless that says it need not be understood.
func checkGroupUnderstood(meta jsondoc.Value) error {
	for key, value := range meta.Members() {
		known := key == "attributes" || key == "consolidated_metadata" || isNCZarrKey(key)
		if !known && value.Kind() == jsondoc.Object && !isOptional(value) {
			return unsupported("the metadata extension %q is not supported", key)
		}
	}
	return nil
}

func isOptional(value jsondoc.Value) bool { return value.Get("must_understand").Raw() == "false" }

// connect gives an array the means to find and decode its chunks.
func (c *container) connect(array *format.Array, keys chunkKeys, shards []*sharding, stages []codec.Stage) error {
	chain, err := codec.NewChain(array.ChunkShape, array.Element.Size, stages...)
	if err != nil {
		return err
	}
	files := &fileLocator{store: c.store, keys: keys, decoder: chain}
	array.Chunks, array.Codecs, array.Seekable = files, chain.String(), chain.Seekable()
	array.Plain = chain.Plain()
	if len(shards) > 0 {
		array.Chunks = &shardLocator{files: files, levels: shards, cache: c.indexes}
		if array.Codecs != "" {
			array.Codecs += ", "
		}
		array.Codecs += "sharded"
	}
	return nil
}
