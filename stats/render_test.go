package stats_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/ravelsql/ravel/stats"
)

func TestTextFitsWhateverTheFigures(t *testing.T) {
	const most, day = math.MaxInt64, 24 * time.Hour
	long := strings.Repeat("température \x1b[2J\n", 40) + strings.Repeat("x", 300)
	reads := stats.Reads{ChunksRead: most / 4, ChunksAbsent: most / 4, BytesRead: most, BytesDecoded: most, BytesUsed: 1}
	phases := stats.Phases{Read: day, Decompress: day, Convert: day, WaitThread: day, WaitWorker: day, WaitConsumer: day}
	p := &stats.Profile{
		Error: long, Threads: 1024, Wall: 9 * day, Parallel: 8 * day, Parsing: time.Hour, Phases: phases, Reads: reads, Requests: most, Retries: most,
		Codecs: map[string]time.Duration{long: day},
		Spread: stats.Spread{Count: most, Median: day, P95: day, Slowest: []stats.Partition{{Chunks: long, Time: day, Rows: most, Reads: reads, Phases: phases}}},
	}
	for depth := range 70 {
		p.Operators = append(p.Operators, stats.Operator{
			Name: "Scan", Detail: long, Depth: depth, Time: day, RowsOut: most, Batches: most, PeakMemory: most, BytesSpilled: most,
			Scan: &stats.Scan{ChunksTotal: most, Reads: reads, Pushed: []string{long}, Axes: []stats.Axis{{Name: long, Length: most, Selected: 1, Spanned: most}}},
		})
	}
	for line := range strings.SplitSeq(p.String()+"\n"+new(stats.Profile).String(), "\n") {
		if utf8.RuneCountInString(line) > 100 || strings.Contains(line, "\x1b") {
			t.Fatalf("%q", line)
		}
	}
}

func TestVerdictOfGivenFigures(t *testing.T) {
	const s = time.Second
	tiled := stats.Reads{BytesRead: 1e3, BytesDecoded: 498e6, BytesUsed: 480}
	for want, p := range map[string]stats.Profile{
		"decode-bound: 71% of worker time in Zstandard": {
			Threads: 2, Wall: 50 * s, Parallel: 50 * s, Phases: stats.Phases{Decompress: 71 * s, Read: 29 * s}, Codecs: map[string]time.Duration{"Zstandard": 71 * s},
		},
		"decode-bound: 100% of worker time decompressing; 1.0 of 8 threads at work": {
			Threads: 8, Wall: s, Parallel: s, Phases: stats.Phases{Decompress: s, WaitWorker: 3 * s, WaitConsumer: 4 * s},
		},
		"convert-bound: 50% of worker time unpacking and copying to Arrow; 45% reading": {
			Wall: 100 * s, Parallel: 100 * s, Phases: stats.Phases{Convert: 50 * s, WaitRead: 45 * s, Compute: 5 * s},
		},
		"open-bound: 75% of the time opening sources and loading their axes": {Wall: s, Parallel: s, Registering: 3 * s},
		"layout-bound: decoded 498 MB to use 480 bytes: chunks span all of lat and 100 of time": {
			Wall: s, Parallel: s, Phases: stats.Phases{Decompress: s}, Reads: tiled,
			Operators: []stats.Operator{{Scan: &stats.Scan{Reads: tiled, Axes: []stats.Axis{
				{Name: "time", Length: 900, Selected: 1, Spanned: 100}, {Name: "lat", Length: 9, Selected: 1, Spanned: 9}, {Name: "lon", Length: 9, Selected: 9, Spanned: 9},
			}}}},
		},
	} {
		equal(t, "the verdict", p.Verdict(), want)
	}
}

func TestJSON(t *testing.T) {
	p := profileOf(t, newEngine(t, rawStore(t)), "SELECT AVG(v) FROM s WHERE t < 4")
	encoded, err := json.Marshal(p)
	check(t, err)
	var top map[string]any
	check(t, json.Unmarshal(encoded, &top))
	for key, want := range map[string]any{
		"version": 1.0, "verdict": p.Verdict(), "wall_ns": float64(p.Wall), "chunks_total": 16.0, "chunks_read": 4.0, "bytes_read": 4.0 * chunkBytes,
	} {
		equal(t, key, top[key], want)
	}
	var decoded stats.Profile
	check(t, json.Unmarshal(encoded, &decoded))
	if !reflect.DeepEqual(p, &decoded) || bytes.Contains(encoded, []byte("null")) {
		t.Errorf("%s", encoded)
	}
}

func TestEveryJSONFieldIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/profiling.md")
	check(t, err)
	for _, value := range []any{stats.Profile{}, stats.Phases{}, stats.Operator{}, stats.Scan{}, stats.Axis{}, stats.Partition{}, stats.Spread{}, stats.Step{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !bytes.Contains(page, []byte("`"+name+"`")) {
				t.Errorf("%s of %T", name, value)
			}
		}
	}
}

func TestTraceHasALaneForEachWorker(t *testing.T) {
	const ms = time.Millisecond
	p := &stats.Profile{
		SQL: "q", Wall: 9 * ms, Dropped: 5, Operators: []stats.Operator{{Name: "Scan"}}, Steps: []stats.Step{{Name: "planning", Time: ms}},
		Partitions: []stats.Partition{
			{Chunks: "c", Start: 3 * ms, Time: 2 * ms}, {Chunks: "a", Start: ms, Time: 2 * ms},
			{Chunks: "b", Worker: 1, Start: 2 * ms, Time: ms}, {Chunks: "d", Start: 4 * ms, Time: ms},
		},
	}
	var encoded bytes.Buffer
	check(t, p.WriteTrace(&encoded))
	type event struct {
		Name, Ph string
		TS, Dur  float64
		Tid      int
	}
	var trace struct{ TraceEvents []event }
	check(t, json.Unmarshal(encoded.Bytes(), &trace))
	want := []event{
		{"process_name", "M", 0, 0, 1}, {"thread_name", "M", 0, 0, 1}, {"q", "X", 0, 9000, 1}, {"planning", "X", 0, 1000, 1},
		{"thread_name", "M", 0, 0, 2}, {"Scan a", "X", 1000, 2000, 2},
		{"thread_name", "M", 0, 0, 3}, {"Scan b", "X", 2000, 1000, 3},
		{"Scan c", "X", 3000, 2000, 2},
		{"thread_name", "M", 0, 0, 4}, {"Scan d", "X", 4000, 1000, 4}, // it overlaps c
		{"5 later records were dropped", "i", 5000, 0, 1},
	}
	if !reflect.DeepEqual(trace.TraceEvents, want) {
		t.Errorf("got %v\nwant %v", trace.TraceEvents, want)
	}
}
