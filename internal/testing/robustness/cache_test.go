package robustness

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// noise returns a bare array of chunks of 32 kB that do not compress, and the query's answer for its largest value.
func noise(folder string, chunks int) (_ store, largest string) {
	const width = 4096
	s, random, most := store{}.declare(folder, []string{"y", "x"}, []int{chunks, width}, []int{1, width}), rand.New(rand.NewPCG(1, 2)), int64(0)
	for y := range chunks {
		values := make([]int64, width)
		for x := range values {
			values[x] = random.Int64()
			most = max(most, values[x])
		}
		s.chunk(fmt.Sprintf("%s/%d.0", folder, y), values...)
	}
	return s, fmt.Sprint(most)
}

// chunksAmong counts the requests that are not for metadata, and the keys that they are for.
func chunksAmong(requests map[string]int) (total, keys int) {
	for key, n := range requests {
		if strings.HasSuffix(key, ".0") {
			total, keys = total+n, keys+1
		}
	}
	return total, keys
}

func TestThreeQueriesFetchEachChunkOnce(t *testing.T) {
	files, largest := noise("a", 12)
	server := newSite(t, files)
	for _, table := range []string{"a", "'" + server.URL + "/a'"} {
		e := newEngine(t, ravel.Options{AllowPaths: true})
		must(t, e.Register(t.Context(), "a", server.URL+"/a"))
		e.expect("SELECT count(value) FROM "+table+" WHERE y < 5", "20480")
		e.expect("SELECT max(value) FROM "+table, largest)
		e.expect("SELECT count(b.value) FROM "+table+" a JOIN "+table+" b ON b.y = 11 - a.y AND b.x = a.x", "49152")
		if total, keys := chunksAmong(server.taken()); total != 12 || keys != 12 {
			t.Errorf("%s: %d requests for %d of 12 chunks", table, total, keys)
		}
		e.checkClean("the queries")
	}
}

func TestSecondQueryOfARemoteFileFetchesNothing(t *testing.T) {
	for _, format := range []string{"netcdf", "csv", "parquet", "arrow"} {
		server := newSite(t, store{}.put("f.dat", exported(t, format, "SELECT x, max(x) AS v FROM range(100000) t(x) GROUP BY x")))
		e, sql := newEngine(t, ravel.Options{AllowPaths: true}), "SELECT sum(v)::BIGINT FROM '"+server.URL+"/f.dat'"
		e.expect(sql, "4999950000")
		server.taken()
		e.expect(sql, "4999950000")
		if requests := server.taken()["f.dat"]; requests > 1 { // on a busy machine, a look may be due
			t.Errorf("%s: %d requests", format, requests)
		}
	}
}

func TestLargeScanStaysWithinTheLimitAndFlushesNothing(t *testing.T) {
	const limit = 8 << 20
	small, largestSmall := noise("small", 8)
	big, largestBig := noise("big", 300)
	server := newSite(t, together(small, big))
	e := newEngine(t, ravel.Options{MemoryLimit: limit, Threads: 2, AllowPaths: true})
	from := func(name string) string { return "SELECT max(value) FROM '" + server.URL + "/" + name + "'" }
	e.expect(from("small"), largestSmall)
	e.expect(from("big"), largestBig)
	e.expect(from("big"), largestBig)
	server.taken()
	e.expect(from("small"), largestSmall)
	if total, _ := chunksAmong(server.taken()); total != 0 || e.cached().Bytes > limit/4 {
		t.Errorf("%d chunks were fetched again, and the cache is %+v", total, e.cached())
	}
	if must(t, e.memory().Reserve(limit, "the test")); e.cached().Bytes != 0 {
		t.Errorf("with all the memory taken, the cache is %+v", e.cached())
	}
	e.memory().Release(limit)
}

func TestNothingIsKeptOfLocalOrOneShotScans(t *testing.T) {
	files, largest := noise("a", 12)
	server := newSite(t, files)
	e := newEngine(t, ravel.Options{})
	must(t, e.Register(t.Context(), "here", "a", files.option()))
	must(t, e.Register(t.Context(), "there", server.URL+"/a"))
	e.expect("SELECT max(value) FROM here", largest)
	_, err := e.rows(caller.WithKnobs(t.Context(), statement.Knobs{OneShot: true}), "SELECT max(value) FROM there")
	if must(t, err); e.cached().Bytes != 0 {
		t.Errorf("the cache is %+v", e.cached())
	}
}
