package robustness

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/data/parquetmeta"
)

// fixture returns a store that has a file of testdata as f.
func fixture(t *testing.T, name string) store {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return store{}.put("f", data)
}

// exported returns the file that a query's rows make in a format.
func exported(t *testing.T, format, sql string) []byte {
	t.Helper()
	engine, path := ravel.New(ravel.Options{}), filepath.Join(t.TempDir(), "f")
	defer engine.Close()
	_, err := engine.Export(t.Context(), path, ravel.ExportOptions{Format: format}, sql)
	must(t, err)
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// classicFile is a CDF-1 header that has one list of dimensions, and ends after its count.
func classicFile(dimensions uint32) []byte {
	header, _ := binary.Append([]byte("CDF\x01"), binary.BigEndian, []uint32{0, 10, dimensions})
	return header
}

// zipEnd is the last record of an archive of one entry, which says where its directory is.
func zipEnd(size, offset uint32) []byte {
	end, _ := binary.Append([]byte("PK\x05\x06\x00\x00\x00\x00\x01\x00\x01\x00"), binary.LittleEndian, []uint32{size, offset})
	return append(end, 0, 0)
}

// sharded is a Zarr v3 array of one shard, in so many levels.
func sharded(length, inner, levels int) store {
	codecs := []any{"bytes"}
	for range levels {
		codecs = []any{object{"name": "sharding_indexed", "configuration": object{"chunk_shape": []int{inner}, "index_codecs": []any{"bytes"}, "codecs": codecs}}}
	}
	return store{}.put("zarr.json", object{
		"zarr_format": 3, "node_type": "array", "data_type": "uint8", "shape": []int{length}, "fill_value": 0, "codecs": codecs,
		"chunk_grid": object{"name": "regular", "configuration": object{"chunk_shape": []int{length}}}, "chunk_key_encoding": object{"name": "default"},
	})
}

// parquetDeclaring is a file of one row, with another footer that declares more.
func parquetDeclaring(t *testing.T, rows int64) []byte {
	t.Helper()
	data := exported(t, "parquet", "SELECT 1")
	var footer parquetmeta.Footer
	end := len(data) - 8
	must(t, footer.Decode(data[end-int(binary.LittleEndian.Uint32(data[end:])):end]))
	footer.Rows, footer.RowGroups[0].Rows = rows, rows
	return footer.Append(data)
}

// arrowOf is a stream that has one batch of a column, so many times.
func arrowOf(t *testing.T, column arrow.Array, times int, options ...ipc.Option) []byte {
	t.Helper()
	var stream bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{{Name: "i", Type: column.DataType(), Nullable: true}}, nil)
	w := ipc.NewWriter(&stream, append(options, ipc.WithSchema(schema))...)
	for range times {
		must(t, w.Write(array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))))
	}
	must(t, w.Close())
	return stream.Bytes()
}
