package zarr

import (
	"errors"
	"sync"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/source"
)

func TestOneInnerChunkCostsTheIndexAndItself(t *testing.T) {
	const indexBytes, chunkBytes = 4*16 + 4, 2 * 3 * 4
	store := &remoteStore{Store: source.FS(fixture("v3/shard/"), "x")}
	array := openArray(store, "")
	store.reads, store.bytes = 0, 0
	must(readChunk(t.Context(), array, []int{1, 0}))
	if store.reads != 2 || store.bytes != indexBytes+chunkBytes {
		t.Errorf("read %d bytes in %d requests", store.bytes, store.reads)
	}
	must(readChunk(t.Context(), array, []int{1, 1}))
	if store.reads != 3 || store.bytes != indexBytes+2*chunkBytes {
		t.Errorf("with its neighbour, read %d bytes in %d requests", store.bytes, store.reads)
	}
	if got := array.Chunks.Key([]int{1, 2}); got != "c/0/1, inner chunk 2" {
		t.Errorf("the key is %q", got)
	}
}

func TestEachIndexIsReadOnce(t *testing.T) {
	store := &remoteStore{Store: source.FS(fixture("v3/shard_nested/"), "x")}
	array := openArray(store, "")
	store.reads = 0
	files := make([]source.File, 60)
	var readers sync.WaitGroup
	for i := range files {
		readers.Go(func() { files[i] = must(array.Chunks.Locate(t.Context(), []int{i % 2, i / 2 % 6})).File })
	}
	readers.Wait()
	if store.reads != 3 {
		t.Errorf("%d reads for one outer and two inner indexes", store.reads)
	}
	for _, file := range files {
		if file != files[0] {
			t.Fatal("the chunks of one shard have different files, so their ranges cannot merge")
		}
	}
}

func TestDamagedShards(t *testing.T) {
	for _, test := range []struct {
		array, text string
		damage      func([]byte) []byte
	}{
		{"shard", "CRC-32C", func(b []byte) []byte { return b[:len(b)-1] }},
		{"shard", "too few for its index", func(b []byte) []byte { return b[:10] }},
		{"shard", "outside its data", func(b []byte) []byte { return b[8:] }},
		{"shard_index_first", "outside its data", func(b []byte) []byte { return b[:len(b)-1] }},
		{"shard_transposed", "outside its data", func(b []byte) []byte { return b[8:] }},
	} {
		files := fixture("v3/" + test.array + "/")
		files["c/0/0"].Data = test.damage(files["c/0/0"].Data)
		_, err := readArray(openArray(source.FS(files, "x"), ""))
		wantError(t, err, fault.ErrCorrupt, test.text)
	}
}

// FuzzShardIndex has no checksums to get past. It reads shards piece by piece, and whole.
func FuzzShardIndex(f *testing.F) {
	entry := func(offset, length byte) string { return string([]byte{offset, 8: length, 15: 0}) }
	shardOf := func(inner, location string) string {
		return `{"name": "sharding_indexed", "configuration":
			{"chunk_shape": [1], "index_codecs": ["bytes"], "index_location": "` + location + `", "codecs": [` + inner + `]}}`
	}
	f.Add(true, entry(16, 2)+"ab"+entry(0, 18)+entry(0, 18))
	f.Add(false, "abcd"+entry(2, 2)+entry(0, 2))
	f.Fuzz(func(t *testing.T, nested bool, stored string) {
		inner := `"bytes"`
		if nested {
			inner = shardOf(inner, "start")
		}
		read := func(first string) ([]byte, error) {
			meta := arrayV3(`"codecs": [` + first + shardOf(inner, "end") + `]`)
			return readArray(openArray(storeOf("zarr.json", meta, "c/0", stored), ""))
		}
		pieces, err := read("")
		whole, wholeErr := read(`"bitround",`)
		if err != nil && !errors.Is(err, fault.ErrCorrupt) || (err == nil) != (wholeErr == nil) || string(pieces) != string(whole) {
			t.Fatalf("in pieces %x, %v; whole %x, %v", pieces, err, whole, wholeErr)
		}
	})
}

func BenchmarkLocateInShard(b *testing.B) {
	array, index := openArray(source.FS(fixture("v3/shard/"), "x"), ""), []int{1, 1}
	b.ReportAllocs()
	for b.Loop() {
		must(array.Chunks.Locate(b.Context(), index))
	}
}
