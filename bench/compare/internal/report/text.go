package report

import (
	"fmt"
	"strconv"
	"strings"
)

// rivals are the peers as they are compared, with xarray's two modes as one.
func rivals() []string { return []string{Xarray, XarraySQL, DuckDB, CDO} }

func title(engine string) string {
	switch engine {
	case Ravel:
		return "Ravel"
	case Dask:
		return "xarray with Dask"
	case DuckDB:
		return "DuckDB"
	case CDO:
		return "CDO"
	case Native:
		return "the native library"
	}
	return engine
}

// digits writes a number with two or three significant digits, and all of those before the point.
func digits(f figure) string {
	decimals := 0
	if size := max(f.value, -f.value); size < 9.995 {
		decimals = 2
	} else if size < 99.95 {
		decimals = 1
	}
	text := strconv.FormatFloat(f.value, 'f', decimals, 64)
	if f.atLeast {
		return "> " + text
	}
	return text
}

func times(f figure) string     { return digits(f) + "×" }
func megabytes(f figure) string { return digits(f) + " MB" }

func whole(f figure) string { return fmt.Sprintf("%.0f", f.value) }

func count(n float64) string {
	if n >= 1e6 {
		return digits(figure{value: n / 1e6}) + " M"
	}
	return fmt.Sprintf("%.0f", n)
}

func duration(f figure) string {
	if f.value >= 1 {
		return digits(f) + " s"
	}
	return digits(figure{f.value * 1000, f.atLeast}) + " ms"
}

// absent stands for a figure that was not measured.
const absent = "–"

func optional(format func(figure) string) func(figure, bool) string {
	return func(f figure, ok bool) string {
		if !ok {
			return absent
		}
		return format(f)
	}
}

// time returns an engine's latency, or why it has none.
func (s *Scenario) time(engine string) string {
	m := s.counted(engine)
	switch seconds, ok := m.seconds(); {
	case m == nil || s.Failure != "":
		return absent
	case ok:
		return duration(seconds)
	}
	return string(m.Status)
}

// Summary returns the scenario in one line.
func (s *Scenario) Summary() string {
	if s.Failure != "" {
		return fmt.Sprintf("%-22s FAILED", s.Name)
	}
	line := fmt.Sprintf("%-22s %8s %8s, floor %s", s.Name, s.time(Ravel), optional(megabytes)(s.megabytes(Ravel)), s.time(Floor))
	for _, peer := range rivals() {
		if s.counted(peer) != nil && s.involves(peer) {
			line += fmt.Sprintf(" | %s %s", peer, s.time(peer))
		}
		if ratio, ok := s.ratio(peer, Ravel); ok {
			line += " = " + times(ratio)
		}
	}
	if ratio, ok := s.overNative(); ok {
		line += fmt.Sprintf(" | decoding %s over native %s = %s", s.time(FloorOneThread), s.time(Native), times(ratio))
	}
	return line
}

// Notes returns what a reader must know beside the figures.
func (s *Scenario) Notes() (notes []string) {
	if s.Failure != "" {
		notes = append(notes, "failed: "+oneLine(s.Failure))
	} else if !s.Checked() {
		notes = append(notes, "no peer gave an answer to check Ravel's against")
	}
	for _, peer := range Peers() {
		switch m := s.Engines[peer]; {
		case m == nil || m.Note == "":
		case m.Status == Failed:
			notes = append(notes, title(peer)+" failed: "+oneLine(m.Note))
		case s.Failure == "":
			notes = append(notes, title(peer)+": "+oneLine(m.Note))
		}
	}
	return notes
}

func oneLine(text string) string {
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(text), " "))
}
