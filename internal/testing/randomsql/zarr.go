package randomsql

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
)

type object = map[string]any

// zarrWriter writes stores in which every variable may have chunks of its own, raw or compressed.
type zarrWriter struct {
	dice
	version int
	files   fstest.MapFS
	zstd    *zstd.Encoder
}

func (z zarrWriter) document(name string, content object) {
	data, _ := json.Marshal(content) // only maps, slices, text and finite numbers
	z.files[name] = &fstest.MapFile{Data: data}
}

func (z zarrWriter) write(g *grid) {
	if z.version == 2 {
		z.document(g.name+"/.zgroup", object{"zarr_format": 2})
	} else {
		z.document(g.name+"/zarr.json", object{"zarr_format": 3, "node_type": "group"})
	}
	usual := map[string]int{}
	for _, dim := range g.dims {
		usual[dim] = z.chunkLength(g, dim)
	}
	for _, v := range g.storedVariables() {
		chunks, compressed := []int{}, z.percent(40)
		for _, dim := range v.dims {
			if chunks = append(chunks, usual[dim]); z.percent(15) {
				chunks[len(chunks)-1] = z.chunkLength(g, dim)
			}
		}
		z.writeMetadata(g, v, chunks, compressed)
		z.writeChunks(g, v, chunks, compressed)
	}
}

func (z zarrWriter) chunkLength(g *grid, dim string) int {
	return z.between(1+g.lengths[dim]/6, g.lengths[dim]+1)
}

func (z zarrWriter) writeMetadata(g *grid, v *variable, chunks []int, compressed bool) {
	folder, attrs, dims := g.name+"/"+v.name+"/", g.attrs(v), append([]string{}, v.dims...)
	_, absent := absentValue(g, v)
	if z.version == 2 {
		array := object{
			"zarr_format": 2, "shape": g.shape(dims), "chunks": chunks, "dtype": v.form.element().zarr2,
			"order": "C", "fill_value": attrs["_FillValue"], "compressor": nil, "filters": nil,
		}
		if v.form.isFloat() {
			array["fill_value"] = absent
		}
		if v.form == formText {
			array["filters"] = []object{{"id": "vlen-utf8"}}
		}
		if compressed {
			array["compressor"] = object{"id": "zstd"}
		}
		delete(attrs, "_FillValue")
		attrs["_ARRAY_DIMENSIONS"] = dims
		z.document(folder+".zarray", array)
		z.document(folder+".zattrs", attrs)
		return
	}
	codecs := []object{{"name": "bytes", "configuration": object{"endian": "little"}}}
	if v.form == formText {
		codecs = []object{{"name": "vlen-utf8"}}
	}
	if compressed {
		codecs = append(codecs, object{"name": "zstd", "configuration": object{"level": 1}})
	}
	z.document(folder+"zarr.json", object{
		"zarr_format": 3, "node_type": "array", "shape": g.shape(dims), "data_type": v.form.element().zarr3,
		"chunk_grid":         object{"name": "regular", "configuration": object{"chunk_shape": chunks}},
		"chunk_key_encoding": object{"name": "v2"},
		"fill_value":         absent, "codecs": codecs, "dimension_names": dims, "attributes": attrs,
	})
}

// absentValue returns the value of an absent chunk's cells, and the fill_value that says so.
func absentValue(g *grid, v *variable) (value float64, fillValue any) {
	switch stored := g.attrs(v)["_FillValue"]; {
	case stored != nil:
		return math.NaN(), stored
	case v.form.isFloat():
		return math.NaN(), "NaN"
	case v.form == formText:
		return emptyWord, ""
	default:
		return 0, 0
	}
}

// writeChunks leaves out those that hold only the fill value, as zarr-python does.
func (z zarrWriter) writeChunks(g *grid, v *variable, chunks []int, compressed bool) {
	counts := g.shape(v.dims)
	for d := range counts {
		counts[d] = (counts[d] + chunks[d] - 1) / chunks[d]
	}
	absent, _ := absentValue(g, v)
	omits := z.version == 3 || math.IsNaN(absent) // in version 2, any other fill value would mask cells
	for n := range product(counts) {
		chunk, values := indexOf(n, counts), make([]float64, product(chunks))
		for cell := range values {
			index := indexOf(cell, chunks)
			for d := range index {
				index[d] += chunk[d] * chunks[d]
			}
			values[cell] = g.at(v, v.dims, index)
		}
		if omits && !slices.ContainsFunc(values, func(value float64) bool { return cmp.Compare(value, absent) != 0 }) {
			continue
		}
		data := encodeChunk(v.form.stored(values))
		if compressed {
			data = z.zstd.EncodeAll(data, nil)
		}
		key := "0"
		if len(chunk) > 0 {
			key = strings.Join(each(chunk, func(i int) string { return fmt.Sprint(i) }), ".")
		}
		z.files[g.name+"/"+v.name+"/"+key] = &fstest.MapFile{Data: data}
	}
}

func encodeChunk(cells any) []byte {
	words, isText := cells.([]string)
	if !isText {
		data, _ := binary.Append(nil, binary.LittleEndian, cells) // numbers have a fixed size
		return data
	}
	data := binary.LittleEndian.AppendUint32(nil, uint32(len(words)))
	for _, word := range words {
		data = append(binary.LittleEndian.AppendUint32(data, uint32(len(word))), word...)
	}
	return data
}

func (g *grid) storedVariables() []*variable {
	return where(g.variables, func(v *variable) bool { return v.form != formPosition })
}
