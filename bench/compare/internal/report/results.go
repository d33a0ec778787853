// Package report holds the comparison's results, judges them against the targets, and renders them.
package report

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/parity"
)

// The names of what is measured.
const (
	Ravel      = "ravel"
	Floor      = "floor"
	OneThread  = "ravel-1-thread"
	TwoThreads = "ravel-2-threads" // only if Ravel had some other number
	Tenth      = "ravel-tenth"     // on a tenth of the data

	FloorOneThread = "floor-1-thread" // only if the floor had two, or for a decoder

	Xarray    = "xarray"
	Dask      = "dask"
	XarraySQL = "xarray-sql"
	DuckDB    = "duckdb"
	CDO       = "cdo"
	Native    = "native" // the best library for a codec, on one thread
)

// Peers returns the names of the peers, in the order in which they run.
func Peers() []string { return []string{Xarray, Dask, XarraySQL, DuckDB, CDO, Native} }

// Results is all that a comparison found.
type Results struct {
	Setup
	Date string `json:"date"`
	Go   string `json:"go"`
	// Versions are of Python, its packages and CDO.
	Versions map[string]string `json:"versions"`
	// Commands has more than one if a run was resumed.
	Commands  []string    `json:"commands"`
	Scenarios []*Scenario `json:"scenarios"`
}

// Setup is what must be the same for two runs' figures to go in one table.
type Setup struct {
	Machine string  `json:"machine"`
	Scale   float64 `json:"scale"`
	Threads int     `json:"threads"`
	// S3Latency is what the loopback server adds.
	S3Latency time.Duration `json:"s3_latency_ns"`
}

// Suite is a set of scenarios that have targets in common.
type Suite string

// The suites.
const (
	Scans    Suite = "scans"
	Analyses Suite = "analyses"
	Decoders Suite = "decoders"
	Earth    Suite = "earth"
	GRIB     Suite = "grib"
	GeoTIFF  Suite = "geotiff"
)

// Traits say which targets a scenario counts towards.
type Traits struct {
	Suite Suite `json:"suite,omitempty"`
	// Holds is the megabytes, at scale 1, that the query cannot be answered without.
	Holds           float64 `json:"holds_mb,omitempty"`
	Large           bool    `json:"large,omitempty"`
	WholeCompressed bool    `json:"whole_compressed,omitempty"`
}

// Scenario is the outcome of one query.
type Scenario struct {
	Name string `json:"name"`
	Traits
	SQL      string `json:"sql"`
	Revision string `json:"revision"` // of Ravel, which a partial rerun changes only for its own scenarios
	// Failure is an error of Ravel's or a mismatch. No time counts if it is set.
	Failure string                  `json:"failure,omitempty"`
	Engines map[string]*Measurement `json:"engines"`
}

// Status is how an engine fared.
type Status string

// The statuses.
const (
	Measured      Status = "measured"
	TimedOut      Status = "timed out"
	Failed        Status = "failed"
	Missing       Status = "not installed"
	NotApplicable Status = "n/a"
)

// Measurement is one engine's runs of one scenario.
type Measurement struct {
	Status  Status         `json:"status"`
	Note    string         `json:"note,omitempty"`
	Limit   time.Duration  `json:"limit_ns,omitempty"` // at which it timed out
	WarmUp  time.Duration  `json:"warm_up_ns,omitempty"`
	Answer  *parity.Digest `json:"answer,omitempty"`
	Samples []Sample       `json:"samples,omitempty"`
}

// Sample is the figures of one run. Sizes are in bytes, and zero where they are not known.
type Sample struct {
	Latency   time.Duration `json:"latency_ns"`
	InProcess time.Duration `json:"in_process_ns,omitempty"` // Ravel's time without its process's start and end

	Batches     int64 `json:"batches,omitempty"` // of the result
	ScanBatches int64 `json:"scan_batches,omitempty"`
	// Rows and Bytes are the floor's: the rows that the query needs, and their decompressed size.
	Rows  int64 `json:"rows,omitempty"`
	Bytes int64 `json:"bytes,omitempty"`

	SampledRSS int64 `json:"sampled_rss,omitempty"` // the most that the parent saw
	RSSBefore  int64 `json:"rss_before"`
	MaxRSS     int64 `json:"max_rss"` // the kernel's high-water mark
	HeapPeak   int64 `json:"heap_peak,omitempty"`
}

// Settled reports whether a resumed run can keep the measurement, which may be nil.
func (m *Measurement) Settled() bool {
	return m.timed() || m != nil && m.Status == TimedOut
}

func (m *Measurement) timed() bool { return m != nil && m.Status == Measured && len(m.Samples) > 0 }

// Checked reports whether any peer's answer was there to compare with Ravel's.
func (s *Scenario) Checked() bool {
	return slices.ContainsFunc(Peers(), func(name string) bool { return s.Engines[name] != nil && s.Engines[name].Answer != nil })
}

// PeerFailed reports whether a peer that is installed ended in an error.
func (s *Scenario) PeerFailed() bool {
	return slices.ContainsFunc(Peers(), func(name string) bool { return s.Engines[name] != nil && s.Engines[name].Status == Failed })
}

// involves reports whether a peer has a form of the scenario, measured or not.
func (s *Scenario) involves(peer string) bool {
	return s.Engines[peer] == nil || s.Engines[peer].Status != NotApplicable
}

// Find returns a scenario, or nil.
func (r *Results) Find(name string) *Scenario {
	if i := slices.IndexFunc(r.Scenarios, func(s *Scenario) bool { return s.Name == name }); i >= 0 {
		return r.Scenarios[i]
	}
	return nil
}

// Put adds a scenario in place of any of the same name.
func (r *Results) Put(s *Scenario) {
	r.Scenarios = append(slices.DeleteFunc(r.Scenarios, func(old *Scenario) bool { return old.Name == s.Name }), s)
}

// AddCommand records a command line, once.
func (r *Results) AddCommand(command string) {
	if !slices.Contains(r.Commands, command) {
		r.Commands = append(r.Commands, command)
	}
}

// AddVersions records the packages' versions. It fails if figures that are being kept came from others.
func (r *Results) AddVersions(versions map[string]string) error {
	for name, version := range versions {
		if old := r.Versions[name]; old != "" && old != version {
			return fmt.Errorf("cannot resume: the saved results are of %s %s, and %s is installed", name, old, version)
		}
	}
	maps.Copy(r.Versions, versions)
	return nil
}
