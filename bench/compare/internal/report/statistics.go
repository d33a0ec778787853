package report

import (
	"cmp"
	"math"
	"slices"
)

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// spread returns the range of the values, as a fraction of their median.
func spread(values []float64) float64 {
	return (slices.Max(values) - slices.Min(values)) / median(values)
}

// figure is a number, or a lower bound on one if it comes from a run that timed out.
type figure struct {
	value   float64
	atLeast bool
}

func geometricMean(figures []figure) (mean figure) {
	for _, f := range figures {
		mean.value += math.Log(f.value)
		mean.atLeast = mean.atLeast || f.atLeast
	}
	mean.value = math.Exp(mean.value / float64(len(figures)))
	return mean
}

func (m *Measurement) each(field func(Sample) int64) (values []float64) {
	for _, sample := range m.Samples {
		values = append(values, float64(field(sample)))
	}
	return values
}

func (m *Measurement) median(field func(Sample) int64) float64 { return median(m.each(field)) }

func latency(s Sample) int64 { return int64(s.Latency) }
func maxRSS(s Sample) int64  { return s.MaxRSS }

// seconds returns the median latency, or the limit that was passed. The measurement may be nil.
func (m *Measurement) seconds() (_ figure, ok bool) {
	switch {
	case m.timed():
		return figure{value: m.median(latency) / 1e9}, true
	case m != nil && m.Status == TimedOut:
		return figure{m.Limit.Seconds(), true}, true
	}
	return figure{}, false
}

// counted returns the measurement that stands for an engine, or nil. For xarray that is the faster of eager and Dask.
func (s *Scenario) counted(engine string) *Measurement {
	m := s.Engines[engine]
	if engine == Xarray {
		eager, eagerKnown := m.seconds()
		if dask, ok := s.Engines[Dask].seconds(); ok && (!eagerKnown || dask.value < eager.value) {
			return s.Engines[Dask]
		}
	}
	return m
}

// ratio returns one engine's time over another's. The second must have finished.
func (s *Scenario) ratio(over, under string) (_ figure, ok bool) {
	a, aKnown := s.counted(over).seconds()
	b, bKnown := s.counted(under).seconds()
	return figure{a.value / b.value, a.atLeast}, s.Failure == "" && aKnown && bKnown && !b.atLeast
}

// started returns the scenario as it would be if Ravel's process took no time to start and end.
func (s *Scenario) started() *Scenario {
	trimmed := *s
	trimmed.Engines = map[string]*Measurement{}
	for engine, m := range s.Engines {
		short := *m
		short.Samples = slices.Clone(m.Samples)
		for i, sample := range m.Samples {
			short.Samples[i].Latency = cmp.Or(sample.InProcess, sample.Latency)
		}
		trimmed.Engines[engine] = &short
	}
	return &trimmed
}

func (s *Scenario) overTheFloor() (figure, bool) { return s.ratio(Ravel, Floor) }

func (s *Scenario) overNative() (figure, bool) { return s.ratio(FloorOneThread, Native) }

func (s *Scenario) speedUpOfTwoThreads() (figure, bool) {
	if s.Engines[TwoThreads] != nil {
		return s.ratio(OneThread, TwoThreads)
	}
	return s.ratio(OneThread, Ravel)
}

// megabytes returns an engine's maximum RSS.
func (s *Scenario) megabytes(engine string) (_ figure, ok bool) {
	if s.Failure != "" || !s.Engines[engine].timed() {
		return figure{}, false
	}
	bytes := s.Engines[engine].median(maxRSS)
	return figure{value: bytes / 1e6}, bytes > 0
}
