package stats_test

import (
	"bytes"
	"compress/zlib"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ulikunitz/xz"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/stats"
)

// Each case makes one stage take about a second.
const second = time.Second

// On synctest's clock only sleeping takes time, however busy the machine is.
func TestVerdictBlamesTheStageThatSleeps(t *testing.T) {
	for name, test := range map[string]func(*testing.T){
		"slow source":                   slowSource,
		"slow axis":                     slowAxis,
		"slow axis in a worker":         slowAxisInAWorker,
		"slow function":                 slowFunction,
		"slow work outside the workers": slowWorkOutsideTheWorkers,
		"slow consumer":                 slowConsumer,
		"busy engine":                   busyEngine,
		"wasteful layout":               wastefulLayout,
	} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
	}
}

func blames(t *testing.T, p *stats.Profile, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(p.Verdict()) {
		t.Errorf("the verdict does not match %q:\n%s", pattern, p)
	}
}

// charged checks that a figure holds at least the time that was slept.
func charged(t *testing.T, what string, got, slept time.Duration) {
	t.Helper()
	if got < slept {
		t.Errorf("%s has %v of the %v that were slept in it", what, got, slept)
	}
}

func slowSource(t *testing.T) {
	p := profileOf(t, newEngine(t, slowFS{rawStore(t), ".0.0", second / steps}), "SELECT AVG(v) FROM s")
	blames(t, p, `^read-bound: \d+% of worker time reading 4.19 MB`)
	charged(t, "reading", p.Phases.Read+p.Phases.WaitRead, second)
	charged(t, "the scan", operator(t, p, "Scan").Time, second)
}

func slowAxis(t *testing.T) {
	p := profileOf(t, newEngine(t, slowFS{rawStore(t), "t/0", second}), "SELECT AVG(v) FROM s WHERE t = 3")
	blames(t, p, `^open-bound`)
	charged(t, "opening", p.Opening, second)
}

func slowAxisInAWorker(t *testing.T) {
	blames(t, profileOf(t, newEngine(t, slowFS{rawStore(t), "t/0", second}), "SELECT SUM(t * v) FROM s"), `^read-bound`)
}

func slowFunction(t *testing.T) {
	for sql, verdict := range map[string]string{
		"SELECT AVG(slow(v)) FROM s":                      `^compute-bound: \d+% of worker time in .*slow\(`,
		"SELECT slow(v) FROM s":                           `^compute-bound: \d+% of worker time in Project slow\(`,
		"SELECT v FROM s WHERE slow(v) = 0 LIMIT 1000000": `^compute-bound: \d+% of worker time in Filter slow\(`,
	} {
		engine := newEngine(t, rawStore(t))
		addIdentity(t, engine, "slow", func() { time.Sleep(second / steps / 2) })
		p := profileOf(t, engine, sql)
		blames(t, p, verdict)
		charged(t, "computing", p.Phases.Compute, second/2)
	}
}

func slowWorkOutsideTheWorkers(t *testing.T) {
	for sql, verdict := range map[string]string{
		"SELECT AVG(v) FROM s WHERE slow(t) < 3":                                                 `^plan-bound`,
		"SELECT AVG(v) FROM s JOIN (VALUES (1.0), (2.0)) AS k(n) ON slow(s.t) = k.n WHERE t = 1": `^serial-bound: \d+% of the time on one thread in Join`,
	} {
		engine, calls := newEngine(t, rawStore(t)), make(chan time.Duration, 1)
		calls <- second
		close(calls)
		addIdentity(t, engine, "slow", func() { time.Sleep(<-calls) }) // only the first
		blames(t, profileOf(t, engine, sql), verdict)
	}
}

func slowConsumer(t *testing.T) {
	// The workers block on the first result, and have long finished the second.
	for _, sql := range []string{"SELECT * FROM s", "SELECT AVG(v) FROM s"} {
		result, err := newEngine(t, rawStore(t)).Query(t.Context(), sql)
		check(t, err)
		defer result.Release()
		for delay := second; result.Next(); delay = 0 {
			time.Sleep(delay)
		}
		check(t, result.Err())
		blames(t, result.Profile(), `^consumer-bound`)
		charged(t, "the consumer", result.Profile().Consumer, second)
	}
}

func busyEngine(t *testing.T) {
	engine, holding, release := newEngine(t, rawStore(t)), make(chan struct{}, 1024), make(chan struct{})
	addIdentity(t, engine, "hold", func() {
		holding <- struct{}{}
		<-release
	})
	other, err := engine.Query(t.Context(), "SELECT AVG(hold(v)) FROM s")
	check(t, err)
	defer other.Release()
	<-holding
	<-holding
	time.AfterFunc(second, func() { close(release) })
	blames(t, profileOf(t, engine, "SELECT AVG(v) FROM s"), `^thread-bound`)
}

func wastefulLayout(t *testing.T) {
	var chunk bytes.Buffer
	encoder := zlib.NewWriter(&chunk)
	_, err := encoder.Write(rawChunk(t))
	check(t, err)
	check(t, encoder.Close())
	engine := newEngine(t, slowFS{newStore(t, `{"id":"zlib","level":1}`, chunk.Bytes()), ".0.0", second / steps})
	p := profileOf(t, engine, "SELECT t, v FROM s WHERE y = 3 AND x = 4")
	blames(t, p, `^layout-bound: read [\d.]+ MB to use 64 bytes: chunks span all of y and x$`)
	equal(t, "bytes read", p.BytesRead, int64(steps*chunk.Len()))
}

func TestVerdictBlamesASlowServer(t *testing.T) {
	store := rawStore(t)
	var requests, refusals atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if strings.HasSuffix(r.URL.Path, ".0.0") {
			if strings.HasSuffix(r.URL.Path, "/3.0.0") && refusals.Add(1) == 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			time.Sleep(second)
		}
		http.FileServerFS(store).ServeHTTP(w, r)
	}))
	defer server.Close()
	engine := newEngine(t, store)
	check(t, engine.Register(t.Context(), "remote", server.URL+"/s/v"))
	requests.Store(0)
	p := profileOf(t, engine, "SELECT AVG(value) FROM remote")
	blames(t, p, `^read-bound`)
	equal(t, "requests and retries", [2]int64{p.Requests, p.Retries}, [2]int64{requests.Load(), 1})
	equal(t, "bytes read", p.BytesRead, steps*chunkBytes)
}

func TestVerdictBlamesASlowCodec(t *testing.T) {
	var chunk bytes.Buffer
	encoder, err := xz.NewWriter(&chunk)
	check(t, err)
	_, err = encoder.Write(rawChunk(t))
	check(t, err)
	check(t, encoder.Close())
	engine := newEngine(t, newStore(t, `{"id":"lzma","format":1,"check":-1,"preset":null,"filters":null}`, chunk.Bytes()))
	const sql = "SELECT AVG(v) FROM (SELECT v FROM s UNION ALL SELECT v FROM s UNION ALL SELECT v FROM s)"
	p := profileOf(t, engine, sql)
	blames(t, p, `(?i)^decode-bound: \d+% of worker time in lzma`)
	equal(t, "bytes read", p.BytesRead, int64(3*steps*chunk.Len()))
	equal(t, "bytes decoded", p.BytesDecoded, 3*steps*chunkBytes)
}

// This needs the real clock: hooks take turns at a mutex, which stops synctest's.
func TestVerdictBlamesASlowHook(t *testing.T) {
	ctx := ravel.WithHooks(t.Context(), stats.Hooks{PartitionEnd: func(stats.Partition) { time.Sleep(second / 8) }})
	p, err := run(ctx, newEngine(t, rawStore(t)), "SELECT AVG(v) FROM s")
	check(t, err)
	blames(t, p, `^hook-bound`)
}
