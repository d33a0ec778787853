package report

import "slices"

// Target is one aim, and how the results stand to it.
type Target struct {
	Measure, Goal, Result string
	Verdict               Verdict
}

// Verdict says whether a target holds.
type Verdict string

// The verdicts.
const (
	Met         Verdict = "met"
	Missed      Verdict = "missed"
	Undecided   Verdict = "undecided" // a figure is lacking, or is only a bound that falls short
	NotMeasured Verdict = "not measured"
)

// flatMegabytes is the most that RSS may grow with tenfold data and still be called flat.
const flatMegabytes = 16

func every(*Scenario) bool { return true }

func in(suites ...Suite) func(*Scenario) bool {
	return func(s *Scenario) bool { return slices.Contains(suites, s.Suite) }
}

// against returns a peer's times over Ravel's, in those of some scenarios that it has a form of.
func (r *Results) against(peer string, among func(*Scenario) bool) series {
	applies := func(s *Scenario) bool { return among(s) && s.involves(peer) }
	return r.series(applies, times, func(s *Scenario) (figure, bool) { return s.ratio(peer, Ravel) })
}

// memory returns Ravel's peak RSS, less what the query must hold.
func (r *Results) memory(suite Suite) series {
	return r.series(in(suite), megabytes, func(s *Scenario) (figure, bool) {
		peak, known := s.megabytes(Ravel)
		return figure{value: peak.value - s.Holds*r.Scale}, known
	})
}

// Targets judges the scenarios that were run. One that failed misses every target that it counts towards.
func (r *Results) Targets() []Target {
	return slices.Concat(r.mainTargets(), r.efficiencyTargets(), r.fieldTargets())
}

func (r *Results) mainTargets() []Target {
	return []Target{
		r.against(Xarray, in(Scans, Analyses)).meanAtLeast("Scans and analyses, against xarray", 7), // what the two means below imply
		r.against(Xarray, in(Scans)).meanAtLeast("Scans, against xarray", 8.5),
		r.against(Xarray, in(Scans)).eachAtLeast("Scans, against xarray", 3.2),
		r.against(Xarray, in(Analyses)).meanAtLeast("Analyses, against xarray", 6),
		r.against(Xarray, in(Analyses)).eachAtLeast("Analyses, against xarray", 1.5),
		r.against(CDO, every).eachAtLeast("Against CDO", 1),
		r.against(DuckDB, every).eachAtLeast("Against DuckDB over Parquet", 1),
		r.series(in(Decoders), times, (*Scenario).overNative).eachAtMost("Decoders, over the native libraries", 1.1),
		r.memory(Scans).eachAtMost("Scans, peak RSS", 150),
		r.memory(Analyses).eachAtMost("Analyses, peak RSS beyond what they must hold", 150),
	}
}

func (r *Results) efficiencyTargets() []Target {
	growth := r.series(in(Scans), megabytes, func(s *Scenario) (figure, bool) {
		whole, wholeKnown := s.megabytes(Ravel)
		tenth, tenthKnown := s.megabytes(Tenth)
		return figure{value: whole.value - tenth.value}, wholeKnown && tenthKnown
	})
	compressed, large := func(s *Scenario) bool { return s.WholeCompressed }, func(s *Scenario) bool { return s.Large }
	started := func(of func(*Scenario) (figure, bool)) func(*Scenario) (figure, bool) {
		return func(s *Scenario) (figure, bool) { return of(s.started()) }
	}
	const withoutStart = "The same, without the process's start"
	return []Target{
		r.against(XarraySQL, in(Scans)).meanAtLeast("Scans, against xarray-sql", 10),
		r.against(XarraySQL, in(Scans)).eachAtLeast("Scans, against xarray-sql", 1),
		growth.eachAtMost("Scans, growth of peak RSS with tenfold data", flatMegabytes),
		r.series(compressed, times, (*Scenario).overTheFloor).eachAtMost("Whole scans of compressed data, over the floor", 1.3),
		r.series(compressed, times, started((*Scenario).overTheFloor)).eachAtMost(withoutStart, 1.3),
		r.series(large, times, (*Scenario).speedUpOfTwoThreads).eachAtLeast("Two threads against one, on large scans", 1.8),
		r.series(large, times, started((*Scenario).speedUpOfTwoThreads)).eachAtLeast(withoutStart, 1.8),
	}
}

func (r *Results) fieldTargets() []Target {
	fieldTool := r.series(in(Earth), times, func(s *Scenario) (figure, bool) {
		if s.involves(Xarray) {
			return s.ratio(Xarray, Ravel)
		}
		return s.ratio(CDO, Ravel)
	})
	complexPacking := func(s *Scenario) bool { return s.Name == "grib_complex" }
	return []Target{
		fieldTool.eachAtLeast("The Earth, against the field's tools", 3),
		r.memory(Earth).eachAtMost("The Earth, peak RSS", 200),
		r.against(Xarray, complexPacking).eachAtLeast("GRIB in complex packing, against cfgrib", 3),
		r.against(Xarray, in(GRIB)).eachAtLeast("GRIB, against cfgrib", 1),
		r.memory(GRIB).eachAtMost("GRIB, peak RSS", 150),
		r.against(Xarray, in(GeoTIFF)).eachAtLeast("GeoTIFF, against rioxarray", 3),
		r.memory(GeoTIFF).eachAtMost("GeoTIFF, peak RSS", 150),
	}
}
