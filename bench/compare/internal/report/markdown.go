package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// page is Markdown under construction.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) row(cells ...string) { p.line("| %s |", strings.Join(cells, " | ")) }

// table starts one whose first columns are text, and whose others are numbers.
func (p *page) table(textColumns int, headings ...string) {
	p.line("")
	p.row(headings...)
	p.line("|%s%s", strings.Repeat("---|", textColumns), strings.Repeat("--:|", len(headings)-textColumns))
}

// Markdown returns a whole page, which begins with the Summary.
func (r *Results) Markdown() string {
	var p page
	p.line("# Benchmark results\n\n`bench/compare` writes this page. [Performance](performance.md) has the scenarios and the method.")
	p.line("\n## Summary\n\n%s\n## Setup\n", r.Summary())
	r.writeSetup(&p)
	p.line("\n## Other targets")
	p.targets(slices.Concat(r.efficiencyTargets(), r.fieldTargets()))
	r.writeLatencies(&p)
	r.writeDecoders(&p)
	r.writeScaling(&p)
	r.writeDetails(&p)
	return p.String()
}

// Summary returns the machine and the main targets, as Markdown without headings.
func (r *Results) Summary() string {
	var p page
	p.line("Measured on %s at scale %g, on %d threads. Machine: %s.", r.Date, r.Scale, r.Threads, r.Machine)
	p.targets(r.mainTargets())
	return p.String()
}

func (p *page) targets(targets []Target) {
	p.table(4, "Measure", "Target", "Result", "Verdict")
	for _, t := range targets {
		p.row(t.Measure, t.Goal, t.Result, string(t.Verdict))
	}
}

func (r *Results) writeSetup(p *page) {
	var revisions, versions []string
	for _, s := range r.Scenarios {
		if !slices.Contains(revisions, s.Revision) {
			revisions = append(revisions, s.Revision)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Versions)) {
		versions = append(versions, name+" "+r.Versions[name])
	}
	s3 := "a server given by a flag"
	if r.S3Latency > 0 {
		s3 = fmt.Sprintf("loopback, with %v added to each request", r.S3Latency)
	}
	p.line("Versions: Ravel %s, %s, %s.", strings.Join(revisions, " and "), r.Go, strings.Join(versions, ", "))
	p.line("S3: %s.", s3)
	p.line("\n```sh\n%s\n```", strings.Join(r.Commands, "\n"))
}

func (r *Results) writeLatencies(p *page) {
	p.line("\n## Latency\n\nMedians. A ratio is the peer's time over Ravel's. `>` marks a lower bound, from a run that was stopped at its time limit.")
	headings := []string{"Scenario", title(Ravel), "Floor"}
	for _, peer := range rivals() {
		headings = append(headings, title(peer), "Ratio")
	}
	p.table(1, headings...)
	var notes []string
	for _, s := range r.Scenarios {
		cells := []string{s.Name, s.time(Ravel), s.time(Floor)}
		for _, peer := range rivals() {
			cells = append(cells, s.time(peer), optional(times)(s.ratio(peer, Ravel)))
		}
		p.row(cells...)
		for _, note := range s.Notes() {
			notes = append(notes, fmt.Sprintf("- `%s`: %s", s.Name, note))
		}
	}
	r.writeMeans(p, "scans", in(Scans))
	r.writeMeans(p, "analyses", in(Analyses))
	r.writeMeans(p, "scans and analyses", in(Scans, Analyses))
	r.writeMeans(p, "all", every)
	if notes != nil {
		p.line("\n%s", strings.Join(notes, "\n"))
	}
}

func (r *Results) writeMeans(p *page, label string, applies func(*Scenario) bool) {
	cells := []string{"**Geometric mean, " + label + "**", "", ""}
	for _, peer := range rivals() {
		ratios := r.against(peer, applies)
		cells = append(cells, fmt.Sprint("of ", len(ratios.points)), optional(times)(ratios.mean(), len(ratios.points) > 0))
	}
	p.row(cells...)
}

func (r *Results) writeDecoders(p *page) {
	p.line("\n## Decoders\n\nReading and decoding every chunk, on one thread.")
	p.table(1, "Scenario", "Ravel's floor", "Native library", "Over the library")
	for _, s := range r.Scenarios {
		if s.Suite == Decoders {
			p.row(s.Name, s.time(FloorOneThread), s.time(Native), optional(times)(s.overNative()))
		}
	}
}

func (r *Results) writeScaling(p *page) {
	p.line("\n## Ravel against the floor, threads and size")
	p.table(1, "Scenario", "Over the floor", "Without the start", "One thread", "Speed-up of two", "Without the start", "The floor's", "Peak RSS", "Peak RSS on a tenth")
	for _, s := range r.Scenarios {
		if s.Traits != (Traits{}) {
			p.row(s.Name, optional(times)(s.overTheFloor()), optional(times)(s.started().overTheFloor()),
				s.time(OneThread), optional(times)(s.speedUpOfTwoThreads()), optional(times)(s.started().speedUpOfTwoThreads()),
				optional(times)(s.ratio(FloorOneThread, Floor)), optional(megabytes)(s.megabytes(Ravel)), optional(megabytes)(s.megabytes(Tenth)))
		}
	}
}

func (r *Results) writeDetails(p *page) {
	p.line("\n## Every measurement\n\n<details><summary>Spread, throughput, batches and memory</summary>")
	p.table(2, "Scenario", "Engine", "Runs", "Median", "Spread", "Rows/s", "Batches", "Sampled RSS", "RSS gained", "Maximum RSS", "Go heap")
	for _, s := range r.Scenarios {
		for _, engine := range []string{Ravel, Xarray, Dask, XarraySQL, DuckDB, CDO} {
			if m := s.Engines[engine]; s.Failure == "" && m.timed() {
				p.row(append([]string{s.Name, title(engine)}, s.details(m)...)...)
			}
		}
	}
	p.line("\n</details>")
}

func (s *Scenario) details(m *Measurement) []string {
	seconds, _ := m.seconds()
	variation, rate := absent, absent
	if len(m.Samples) > 1 {
		variation = fmt.Sprintf("%.0f%%", 100*spread(m.each(latency)))
	}
	if floor := s.Engines[Floor]; floor.timed() {
		rate = count(float64(floor.Samples[0].Rows) / seconds.value)
	}
	size := func(field func(Sample) int64) string {
		bytes := m.median(field)
		return optional(megabytes)(figure{value: bytes / 1e6}, bytes > 0)
	}
	batches := m.median(func(s Sample) int64 { return s.Batches })
	return []string{
		fmt.Sprint(len(m.Samples)), duration(seconds), variation, rate,
		optional(whole)(figure{value: batches}, batches > 0),
		size(func(s Sample) int64 { return s.SampledRSS }),
		size(func(s Sample) int64 { return s.MaxRSS - s.RSSBefore }),
		size(maxRSS),
		size(func(s Sample) int64 { return s.HeapPeak }),
	}
}
