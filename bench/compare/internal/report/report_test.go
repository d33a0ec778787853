package report

import (
	"encoding/xml"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/parity"
)

func TestStatistics(t *testing.T) {
	mean := geometricMean([]figure{{value: 2}, {8, true}, {value: 4}})
	for i, c := range [][2]float64{
		{median([]float64{9, 1, 2}), 2}, {median([]float64{9, 1, 2, 4}), 3}, {spread([]float64{11, 9, 10}), 0.2}, {mean.value, 4},
	} {
		if math.Abs(c[0]-c[1]) > 1e-12 {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	if !mean.atLeast {
		t.Error("a mean over a lower bound is a lower bound")
	}
}

func took(megabytes int64, milliseconds ...time.Duration) *Measurement {
	m := &Measurement{Status: Measured, Answer: new(parity.Digest)}
	for _, ms := range milliseconds {
		m.Samples = append(m.Samples, Sample{Latency: ms * time.Millisecond, Rows: 5e6, Batches: 7, RSSBefore: 10e6, MaxRSS: megabytes * 1e6})
	}
	return m
}

// startingIn gives the part of each run that was its process's start.
func startingIn(milliseconds time.Duration, m *Measurement) *Measurement {
	for i, sample := range m.Samples {
		m.Samples[i].InProcess = sample.Latency - milliseconds*time.Millisecond
	}
	return m
}

func stoppedAt(limit time.Duration) *Measurement { return &Measurement{Status: TimedOut, Limit: limit} }

func example() *Results {
	return &Results{Setup: Setup{Machine: "an abacus", Scale: 1, Threads: 2}, Commands: []string{"the command"}, Scenarios: []*Scenario{
		{Name: "scan", Revision: "first", Traits: Traits{Suite: Scans, Large: true, WholeCompressed: true}, Engines: map[string]*Measurement{
			Ravel: startingIn(20, took(40, 110, 100, 90)), Floor: took(20, 80), OneThread: startingIn(18, took(30, 170)), Tenth: took(35, 10),
			FloorOneThread: took(20, 140),
			Xarray:         took(900, 1000), Dask: took(300, 400), XarraySQL: stoppedAt(20 * time.Second), DuckDB: took(200, 50), CDO: took(0, 300),
		}},
		{Name: "tile", Revision: "first", Traits: Traits{Suite: Scans}, Engines: map[string]*Measurement{
			Ravel: took(160, 10), Tenth: took(20, 10),
			Xarray: took(100, 90), Dask: stoppedAt(time.Second), XarraySQL: took(100, 20), DuckDB: {Status: NotApplicable}, CDO: {Status: NotApplicable},
		}},
		{Name: "a<b", Revision: "first", Engines: map[string]*Measurement{
			Ravel: took(20, 10), Xarray: {Status: Missing}, DuckDB: {Status: Failed, Note: "out of\nmemory"}, CDO: {Status: NotApplicable},
		}},
		{Name: "quantile", Revision: "later", Traits: Traits{Suite: Analyses, Holds: 400}, Engines: map[string]*Measurement{
			Ravel: took(500, 100), Xarray: took(900, 4800), XarraySQL: {Status: NotApplicable}, DuckDB: took(900, 200), CDO: took(0, 90),
		}},
		{Name: "decode", Revision: "later", Traits: Traits{Suite: Decoders}, Engines: map[string]*Measurement{
			Floor: took(20, 70), FloorOneThread: took(20, 120), Native: took(20, 100), DuckDB: {Status: NotApplicable}, CDO: {Status: NotApplicable},
		}},
	}}
}

func TestTargets(t *testing.T) {
	want := []Target{
		{Result: "12.0× over 3", Verdict: Met},
		{Result: "6.00× over 2", Verdict: Missed},
		{Result: "worst of 2: scan 4.00×", Verdict: Met},
		{Result: "48.0× over 1", Verdict: Met},
		{Result: "worst of 1: quantile 48.0×", Verdict: Met},
		{Result: "worst of 2: quantile 0.90×", Verdict: Missed},
		{Result: "worst of 2: scan 0.50×; no figure for a<b", Verdict: Missed},
		{Result: "worst of 1: decode 1.20×", Verdict: Missed},
		{Result: "worst of 2: tile 160 MB", Verdict: Missed},
		{Result: "worst of 1: quantile 100 MB", Verdict: Met},
		{Result: "> 20.0× over 2", Verdict: Met},
		{Result: "worst of 2: tile 2.00×", Verdict: Met},
		{Result: "worst of 2: tile 140 MB", Verdict: Missed},
		{Result: "worst of 1: scan 1.25×", Verdict: Met},
		{Result: "worst of 1: scan 1.00×", Verdict: Met},
		{Result: "worst of 1: scan 1.70×", Verdict: Missed},
		{Result: "worst of 1: scan 1.90×", Verdict: Met},
	}
	targets := example().Targets()
	for i, got := range targets[:len(want)] {
		if got.Result != want[i].Result || got.Verdict != want[i].Verdict {
			t.Errorf("got %+v, want %+v", got, want[i])
		}
	}
	for _, got := range targets[len(want):] {
		if got.Verdict != NotMeasured {
			t.Errorf("no scenario counts towards %+v", got)
		}
	}
}

func TestATargetIsMetOnlyOnEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		change func(scan *Scenario)
		want   Verdict
	}{
		"a mismatch":               {func(s *Scenario) { s.Failure = "differs" }, Missed},
		"a peer that failed":       {func(s *Scenario) { s.Engines[Xarray].Status, s.Engines[Dask].Status = Failed, Failed }, Undecided},
		"a bound that falls short": {func(s *Scenario) { s.Engines[Dask] = stoppedAt(50 * time.Millisecond) }, Undecided},
	} {
		r := example()
		c.change(r.Scenarios[0])
		if got := r.Targets()[:3]; got[0].Verdict != c.want || got[2].Verdict != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
	for _, target := range new(Results).Targets() {
		if target.Verdict != NotMeasured {
			t.Errorf("with no results: %+v", target)
		}
	}
}

func TestMarkdown(t *testing.T) {
	text := example().Markdown()
	for _, want := range []string{
		"an abacus", "the command", "Ravel first and later", "# Benchmark results", example().Summary(),
		"| scan | 100 ms | 80.0 ms | 400 ms | 4.00× | > 20.0 s | > 200× | 50.0 ms | 0.50× | 300 ms | 3.00× |",
		"| tile | 10.0 ms | – | 90.0 ms | 9.00× | 20.0 ms | 2.00× | n/a | – |",
		"| a<b | 10.0 ms | – | not installed | – | – | – | failed | – |",
		"| **Geometric mean, scans** |  |  | of 2 | 6.00× | of 2 | > 20.0× | of 1 | 0.50× | of 1 | 3.00× |",
		"| **Geometric mean, scans and analyses** |  |  | of 3 | 12.0× | of 2 | > 20.0× | of 2 | 1.00× | of 2 | 1.64× |",
		"| decode | 120 ms | 100 ms | 1.20× |",
		"- `a<b`: DuckDB failed: out of memory", "- `a<b`: no peer gave an answer",
		"| scan | 1.25× | 1.00× | 170 ms | 1.70× | 1.90× | 1.75× | 40.0 MB | 35.0 MB |",
		"| scan | Ravel | 3 | 100 ms | 20% | 50.0 M | 7 | – | 30.0 MB | 40.0 MB | – |",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAFailedScenarioShowsNoTime(t *testing.T) {
	r := example()
	r.Scenarios = r.Scenarios[:1]
	r.Scenarios[0].Failure = "the keys differ"
	if text := r.Markdown() + r.Chart() + r.Scenarios[0].Summary(); strings.Contains(text, "400 ms") || !strings.Contains(text, "the keys differ") {
		t.Error(text)
	}
}

func TestChartIsOnALogScale(t *testing.T) {
	r := example()
	r.Scenarios = r.Scenarios[:3]
	r.Scenarios[2].Suite = Scans // its name needs escaping
	var chart struct {
		Rects []struct {
			Width float64 `xml:"width,attr"`
			Fill  string  `xml:"fill,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(r.Chart()), &chart); err != nil {
		t.Fatal(err)
	}
	var widths []float64 // Ravel's: the legend's, 100 ms, 10 ms and 10 ms, on an axis from 1 ms
	for _, rect := range chart.Rects {
		if rect.Fill == colours()[0] {
			widths = append(widths, rect.Width)
		}
	}
	if len(widths) != 4 || widths[1] != 2*widths[2] || !strings.Contains(r.Chart(), "&gt; 20.0 s, stopped") {
		t.Errorf("widths %v in:\n%s", widths, r.Chart())
	}
}
