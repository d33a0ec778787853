package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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
