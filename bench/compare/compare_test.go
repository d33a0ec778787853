package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/child"
	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

func TestMain(m *testing.M) {
	child.Serve()
	os.Exit(m.Run())
}

// airHarness has no peers, and the sample store for its data.
func airHarness(t *testing.T, args ...string) *harness {
	c, err := parseFlags(append(args, "--peers=none", "--runs=2", "--cache", t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(filepath.Join(c.data(c.Scale), "air.zarr"), os.DirFS("../../examples/air.zarr")); err != nil {
		t.Fatal(err)
	}
	return &harness{config: c, scratch: t.TempDir()}
}

func TestASavedAnswerIsCheckedBeforeAnythingIsTimed(t *testing.T) {
	h := airHarness(t)
	s := &scenario{name: "zonal", tables: tables{"air": "air.zarr"}, keys: []string{"lat"}, sql: "SELECT lat, AVG(air) AS mean FROM air GROUP BY lat"}
	earlier := h.compare(t.Context(), s, nil)
	if earlier.Failure != "" || earlier.Checked() || len(earlier.Engines[report.Ravel].Samples) != 2 {
		t.Fatalf("got %+v", earlier)
	}
	answer := earlier.Engines[report.Ravel].Answer
	earlier.Engines[report.DuckDB] = &report.Measurement{Status: report.Measured, Answer: answer, Samples: []report.Sample{{Latency: time.Hour}}}
	if resumed := h.compare(t.Context(), s, earlier); resumed.Failure != "" || !resumed.Checked() {
		t.Errorf("with the same answer: %+v", resumed)
	}
	answer.Rows++
	resumed := h.compare(t.Context(), s, earlier)
	if !strings.Contains(resumed.Failure, "against duckdb") || len(resumed.Engines[report.Ravel].Samples) != 0 {
		t.Errorf("with another answer: %+v", resumed)
	}
}

func TestResumingNeedsTheSameSetup(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.json")
	c := airHarness(t, "--resume", path).config
	results, err := c.startResults([]string{"--only", "a|b"})
	if err != nil {
		t.Fatal(err)
	}
	results.Put(&report.Scenario{Name: "kept"})
	if err := c.save(results); err != nil {
		t.Fatal(err)
	}
	if results, err = c.startResults(nil); err != nil || results.Find("kept") == nil || results.Commands[0] != "go run ./bench/compare --only 'a|b'" {
		t.Errorf("got %+v, %v", results, err)
	}
	c.Threads++
	if _, err := c.startResults(nil); err == nil {
		t.Error("it resumed with another number of threads")
	}
}

func TestOnlyPeersThatHaveLostAreStoppedEarly(t *testing.T) {
	trial := &trial{harness: airHarness(t, "--cutoff=10", "--timeout=40s"), outcome: &report.Scenario{Engines: map[string]*report.Measurement{
		report.Ravel:  {WarmUp: time.Second / 4},
		report.Xarray: {Status: report.Measured, WarmUp: 6 * time.Second},
	}}}
	for peer, seconds := range map[string]float64{report.Xarray: 40, report.CDO: 40, report.Dask: 8, report.DuckDB: 3, report.XarraySQL: 3} {
		if got := trial.limit(peer); got.Seconds() != seconds {
			t.Errorf("%s is stopped at %v, want %g s", peer, got, seconds)
		}
	}
}

func TestBadFlags(t *testing.T) {
	for _, arg := range []string{"--only=nothing", "--only=(", "--peers=pandas", "--scale=0", "--scale=NaN", "--runs=0", "--cutoff=-1", "--s3-data=s3://b", "stray"} {
		if _, err := parseFlags([]string{arg}); err == nil {
			t.Errorf("%s was accepted", arg)
		}
	}
}
