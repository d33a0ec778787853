package kerchunk

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"unsafe"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
	"github.com/ravelsql/ravel/storage/internal/references"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/parquet"
)

// parquetStore is a folder in which an array's references are the rows of ARRAY/refs.N.parq, in C order.
type parquetStore struct {
	*references.Store
	folder   source.Store
	partRows int
	arrays   map[string]jsondoc.Value // their .zarray
	small    map[string]format.Chunk  // chunks that are among the metadata
	parts    *references.Tables[string, []row]
}

type row struct {
	path, raw    string
	offset, size int64
	isRaw        bool
}

const rowBytes = 56

// OpenParquet reads a folder's metadata into an empty store. If it has no such references, the error is a fault.ErrNotFound.
func OpenParquet(ctx context.Context, folder source.Store, store *references.Store) (format.Mapped, error) {
	text, err := folder.File(".zmetadata").ReadAll(ctx, nil, limits.MetadataBytes)
	if err != nil {
		return nil, err
	}
	doc, err := jsondoc.Parse(string(text))
	if err != nil || doc.Get("record_size").Kind() == jsondoc.Null {
		return nil, fault.New(fault.ErrNotFound, "%s holds no references", folder.Name())
	}
	rows, _ := doc.Get("record_size").Int()
	if rows <= 0 {
		return nil, corrupt("%s has an invalid record_size: %v", folder.Name(), doc.Get("record_size"))
	}
	s := &parquetStore{
		Store: store, folder: folder, partRows: int(rows), arrays: map[string]jsondoc.Value{}, small: map[string]format.Chunk{},
		parts: references.NewTables[string, []row](store),
	}
	for key, value := range doc.Get("metadata").Members() {
		if err := s.add(key, value); err != nil {
			return nil, fmt.Errorf("%s/%s: %w", folder.Name(), key, err)
		}
	}
	return s, nil
}

func (s *parquetStore) add(key string, value jsondoc.Value) error {
	content, err := inline(value)
	switch array, name := path.Split(key); {
	case err != nil:
		return err
	case !isMetadata(key):
		s.small[key] = content
		return nil
	case name == ".zarray": // if it is damaged, the Zarr reader says so
		s.arrays[strings.TrimSuffix(array, "/")], _ = jsondoc.Parse(string(content.Inline))
	}
	return s.Add(key, content)
}

// number returns a chunk's place in C order. The Zarr reader has checked the shapes.
func (s *parquetStore) number(array string, index []int) (int, error) {
	var sizes []int64
	for _, field := range []string{"shape", "chunks"} {
		for item := range s.arrays[array].Get(field).Items() {
			size, _ := item.Int()
			sizes = append(sizes, max(size, 1))
		}
	}
	if len(sizes) != 2*len(index) && len(index) > 0 {
		return 0, fault.New(fault.ErrUnsupported, "references in Parquet are supported only for arrays of Zarr v2")
	}
	number := 0
	for d, position := range index {
		number = number*int((sizes[d]-1)/sizes[len(index)+d]+1) + position
	}
	return number, nil
}

func (s *parquetStore) Find(ctx context.Context, array string, index []int, key string) (format.Chunk, error) {
	if chunk, found := s.small[key]; found {
		return chunk, nil
	}
	number, err := s.number(array, index)
	if err != nil {
		return format.Chunk{}, err
	}
	name := strings.TrimPrefix(fmt.Sprintf("%s/refs.%d.parq", array, number/s.partRows), "/")
	rows, err := s.parts.Get(ctx, name, func(h *cache.Handle[[]row]) error { return s.load(ctx, name, h) })
	if err == nil && rows == nil {
		return format.Chunk{Absent: true, Doubt: s.Name() + "/" + name + " is missing or empty, so its chunks are fill; check that the references were copied whole"}, nil
	}
	if err != nil || number%s.partRows >= len(rows) {
		return format.Chunk{Absent: err == nil}, err
	}
	switch r := rows[number%s.partRows]; {
	case r.isRaw:
		return format.Chunk{Inline: []byte(r.raw), Length: int64(len(r.raw))}, nil
	case r.path == "":
		return format.Chunk{Absent: true}, nil
	case r.offset == 0 && r.size == 0:
		return s.Range(ctx, source.Target{Location: strings.Clone(r.path)}, 0, format.WholeFile)
	case r.size < 0:
		return format.Chunk{}, corrupt("%s has a reference to %d bytes", name, r.size)
	default:
		return s.Range(ctx, source.Target{Location: strings.Clone(r.path)}, r.offset, r.size)
	}
}

// load reads a part. Writers leave out one that would have no references.
func (s *parquetStore) load(ctx context.Context, name string, h *cache.Handle[[]row]) error {
	file, who := s.folder.File(name), "the references of "+s.Name()
	if file.Remote() {
		source.HoldsChunks(file)
	}
	data, err := file.ReadAll(ctx, nil, limits.MetadataBytes)
	if errors.Is(err, fault.ErrNotFound) {
		h.Fleeting()
		return h.Charge(0, who)
	}
	if err != nil {
		return err
	}
	wanted := map[string]types.Layout{"path": types.AsString, "raw": types.AsString, "offset": types.AsInt64, "size": types.AsInt64}
	uncounted := meter.WithTraffic(ctx, new(meter.Traffic))
	return parquet.EachBlock(uncounted, source.Memory(file.Name(), data), wanted, func(count int, columns map[string]*vec.Vector) error {
		paths, raws, offsets, sizes := columns["path"], columns["raw"], columns["offset"], columns["size"]
		if paths == nil && raws == nil || paths != nil && (offsets == nil || sizes == nil) {
			return corrupt("it lacks the columns path, offset and size")
		}
		rows, bytes, previous := make([]row, count), rowBytes*count, ""
		for i := range rows {
			r := &rows[i]
			if r.isRaw = raws != nil && !raws.IsNull(i); r.isRaw {
				r.raw = vec.Values[string](raws)[i]
			} else if paths != nil && !paths.IsNull(i) {
				r.path, r.offset, r.size = vec.Values[string](paths)[i], vec.Values[int64](offsets)[i], vec.Values[int64](sizes)[i]
			}
			if bytes += len(r.raw); unsafe.StringData(r.path) != unsafe.StringData(previous) { // or else it is shared, from a dictionary
				bytes, previous = bytes+len(r.path), r.path
			}
		}
		h.Value = append(h.Value, rows...)
		return h.Charge(int64(bytes), who)
	})
}
