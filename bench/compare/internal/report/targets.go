package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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

// Targets judges the scenarios that were run. One that failed misses every target that it counts towards.
func (r *Results) Targets() []Target {
	workloads := func(s *Scenario) bool { return s.Workload }
	against := func(peer string) series {
		applies := func(s *Scenario) bool {
			return s.Workload && (s.Engines[peer] == nil || s.Engines[peer].Status != NotApplicable)
		}
		return r.series(applies, times, func(s *Scenario) (figure, bool) { return s.ratio(peer, Ravel) })
	}
	memory := r.series(workloads, megabytes, func(s *Scenario) (figure, bool) { return s.megabytes(Ravel) })
	growth := r.series(workloads, megabytes, func(s *Scenario) (figure, bool) {
		whole, wholeKnown := s.megabytes(Ravel)
		tenth, tenthKnown := s.megabytes(Tenth)
		return figure{value: whole.value - tenth.value}, wholeKnown && tenthKnown
	})
	compressed, large := func(s *Scenario) bool { return s.WholeCompressed }, func(s *Scenario) bool { return s.Large }
	started := func(of func(*Scenario) (figure, bool)) func(*Scenario) (figure, bool) {
		return func(s *Scenario) (figure, bool) { return of(s.started()) }
	}
	earth := func(s *Scenario) bool { return s.Earth }
	grib := func(s *Scenario) bool { return s.GRIB != "" }
	gribComplex := func(s *Scenario) bool { return s.GRIB == "complex cfgrib" }
	cog := func(s *Scenario) bool { return s.COG }
	const withoutStart = "The same, without the process's start"
	return []Target{
		against(Xarray).meanAtLeast("Against xarray", 5),
		against(Xarray).eachAtLeast("Against xarray", 2),
		against(XarraySQL).meanAtLeast("Against xarray-sql", 10),
		against(XarraySQL).eachAtLeast("Against xarray-sql", 1),
		against(DuckDB).eachAtLeast("Against DuckDB over Parquet", 1),
		memory.eachAtMost("Peak RSS", 150),
		growth.eachAtMost("Growth of peak RSS with tenfold data", flatMegabytes),
		r.series(compressed, times, (*Scenario).overTheFloor).eachAtMost("Whole scans of compressed data, over the floor", 1.3),
		r.series(compressed, times, started((*Scenario).overTheFloor)).eachAtMost(withoutStart, 1.3),
		r.series(large, times, (*Scenario).speedUpOfTwoThreads).eachAtLeast("Two threads against one, on large scans", 1.8),
		r.series(large, times, started((*Scenario).speedUpOfTwoThreads)).eachAtLeast(withoutStart, 1.8),
		r.series(earth, times, func(s *Scenario) (figure, bool) { return s.ratio(Xarray, Ravel) }).eachAtLeast("The Earth, against the field's tools", 3),
		r.series(earth, megabytes, func(s *Scenario) (figure, bool) { return s.megabytes(Ravel) }).eachAtMost("The Earth, peak RSS", 200),
		r.series(gribComplex, times, func(s *Scenario) (figure, bool) { return s.ratio(Xarray, Ravel) }).eachAtLeast("GRIB in complex packing, against cfgrib", 3),
		r.series(grib, times, func(s *Scenario) (figure, bool) { return s.ratio(Xarray, Ravel) }).eachAtLeast("GRIB, against cfgrib and CDO", 1),
		r.series(grib, megabytes, func(s *Scenario) (figure, bool) { return s.megabytes(Ravel) }).eachAtMost("GRIB, peak RSS", 150),
		r.series(cog, times, func(s *Scenario) (figure, bool) { return s.ratio(Xarray, Ravel) }).eachAtLeast("GeoTIFF, against rioxarray", 3),
		r.series(cog, megabytes, func(s *Scenario) (figure, bool) { return s.megabytes(Ravel) }).eachAtMost("GeoTIFF, peak RSS", 150),
	}
}

// series is one figure from each of some scenarios.
type series struct {
	points          []point // ascending
	failed, lacking []string
	format          func(figure) string
}

type point struct {
	figure
	name string
}

func (r *Results) series(applies func(*Scenario) bool, format func(figure) string, of func(*Scenario) (figure, bool)) series {
	all := series{format: format}
	for _, s := range r.Scenarios {
		switch f, ok := of(s); {
		case !applies(s):
		case s.Failure != "":
			all.failed = append(all.failed, s.Name)
		case !ok:
			all.lacking = append(all.lacking, s.Name)
		default:
			all.points = append(all.points, point{f, s.Name})
		}
	}
	slices.SortStableFunc(all.points, func(a, b point) int { return cmp.Compare(a.value, b.value) })
	return all
}

func (s series) mean() figure {
	var figures []figure
	for _, p := range s.points {
		figures = append(figures, p.figure)
	}
	return geometricMean(figures)
}

func (s series) meanAtLeast(measure string, goal float64) Target {
	t := Target{Measure: measure, Goal: fmt.Sprintf("%g× in the geometric mean", goal), Verdict: Met}
	mean := s.mean()
	if t.Result = fmt.Sprintf("%s over %d", times(mean), len(s.points)); mean.value < goal {
		t.Verdict = shortfall(mean)
	}
	return s.qualify(t)
}

func (s series) eachAtLeast(measure string, goal float64) Target {
	return s.each(measure, "at least", goal, s.points, func(f figure) bool { return f.value >= goal })
}

func (s series) eachAtMost(measure string, goal float64) Target {
	descending := slices.Clone(s.points)
	slices.Reverse(descending)
	return s.each(measure, "at most", goal, descending, func(f figure) bool { return f.value <= goal })
}

// each names the points that miss the goal, or else the one that comes closest to it.
func (s series) each(measure, relation string, goal float64, worstFirst []point, holds func(figure) bool) Target {
	t := Target{Measure: measure, Goal: fmt.Sprintf("%s %s in each", relation, s.format(figure{value: goal})), Verdict: Met}
	var named []string
	for i, p := range worstFirst {
		if !holds(p.figure) && t.Verdict != Missed {
			t.Verdict = shortfall(p.figure)
		}
		if !holds(p.figure) || i == 0 {
			named = append(named, p.name+" "+s.format(p.figure))
		}
	}
	t.Result = fmt.Sprintf("worst of %d: %s", len(worstFirst), strings.Join(named, ", "))
	return s.qualify(t)
}

func shortfall(f figure) Verdict {
	if f.atLeast {
		return Undecided
	}
	return Missed
}

// qualify accounts for the scenarios that gave no figure.
func (s series) qualify(t Target) Target {
	switch {
	case len(s.points) == 0:
		t.Result, t.Verdict = "no figures", NotMeasured
	case len(s.lacking) > 0:
		if t.Result += "; no figure for " + strings.Join(s.lacking, ", "); t.Verdict == Met {
			t.Verdict = Undecided
		}
	}
	if len(s.failed) > 0 {
		t.Result, t.Verdict = t.Result+"; failed: "+strings.Join(s.failed, ", "), Missed
	}
	return t
}
