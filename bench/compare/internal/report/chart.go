package report

import (
	"fmt"
	"html"
	"math"
	"slices"
)

// The chart's geometry, in pixels.
const (
	chartWidth          = 820
	plotLeft, plotRight = 150, 700
	plotTop             = 72
	barPitch, groupGap  = 11, 12
)

// The chart has no background, so its colours are mid-tones that show on light and dark pages alike.
const ink = "#767d87"

func colours() []string { return []string{"#2f81f7", "#d9822b", "#b070c8", "#3aa58a", "#d6566e"} }

// Chart returns an SVG bar chart of the latencies of the scans and analyses, or of all scenarios if none of those was run.
func (r *Results) Chart() string {
	shown := slices.DeleteFunc(slices.Clone(r.Scenarios), func(s *Scenario) bool { return !in(Scans, Analyses)(s) })
	if len(shown) == 0 {
		shown = r.Scenarios
	}
	engines := append([]string{Ravel}, rivals()...)
	axis, bottom := newAxis(shown, engines), plotTop
	for _, s := range shown {
		bottom += s.barsHeight() + groupGap
	}

	var p page
	p.line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="Helvetica, Arial, sans-serif">`, chartWidth, bottom+24)
	const heading = "Query time, on a log scale: shorter is faster"
	p.line("<title>%s</title>", heading)
	p.text(plotLeft, 18, 14, "start", heading)
	for i, engine := range engines {
		x := float64(plotLeft + 110*i)
		p.bar(x, 30, 10, colours()[i], false)
		p.text(x+15, 39, 12, "start", title(engine))
	}
	for power := axis.low; power <= axis.high; power++ {
		seconds := math.Pow(10, power)
		x, label := axis.at(seconds), fmt.Sprintf("%g s", seconds)
		if power < 0 {
			label = fmt.Sprintf("%g ms", math.Pow(10, power+3))
		}
		p.line(`<rect x="%.1f" y="%d" width="1" height="%d" fill="%s" fill-opacity="0.25"/>`, x, plotTop-6, bottom-plotTop+6, ink)
		p.text(x, plotTop-11, 11, "middle", label)
		p.text(x, bottom+14, 11, "middle", label)
	}
	y := plotTop
	for _, s := range shown {
		p.text(plotLeft-8, y+s.barsHeight()/2+3, 12, "end", s.Name)
		for i, engine := range engines {
			if s.involves(engine) {
				p.measurement(s, engine, axis, y, colours()[i])
				y += barPitch
			}
		}
		y += groupGap
	}
	p.line("</svg>")
	return p.String()
}

// barsHeight has room for Ravel and each peer that has a form of the scenario.
func (s *Scenario) barsHeight() int {
	return barPitch * (1 + len(slices.DeleteFunc(rivals(), func(peer string) bool { return !s.involves(peer) })))
}

func (p *page) measurement(s *Scenario, engine string, axis axis, y int, colour string) {
	end, label := float64(plotLeft), s.time(engine)
	if seconds, ok := s.counted(engine).seconds(); ok && s.Failure == "" {
		end = axis.at(seconds.value)
		p.bar(plotLeft, y, end-plotLeft, colour, seconds.atLeast)
		if seconds.atLeast {
			label += ", stopped"
		}
	} else if s.Failure != "" && engine == Ravel {
		label = string(Failed)
	}
	p.text(end+5, y+8, 10, "start", label)
}

func (p *page) bar(x float64, y int, width float64, colour string, faint bool) {
	opacity := 1.0
	if faint {
		opacity = 0.4
	}
	p.line(`<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s" fill-opacity="%g"/>`, x, y, width, barPitch-2, colour, opacity)
}

func (p *page) text(x float64, y, size int, anchor, text string) {
	p.line(`<text x="%.1f" y="%d" font-size="%d" text-anchor="%s" fill="%s">%s</text>`, x, y, size, anchor, ink, html.EscapeString(text))
}

// axis spans whole powers of ten, in seconds.
type axis struct{ low, high float64 }

func newAxis(scenarios []*Scenario, engines []string) axis {
	a := axis{low: -3, high: -1}
	for _, s := range scenarios {
		for _, engine := range engines {
			if seconds, ok := s.counted(engine).seconds(); ok {
				power := math.Log10(seconds.value)
				a = axis{min(a.low, math.Floor(power)), max(a.high, math.Ceil(power))}
			}
		}
	}
	return a
}

func (a axis) at(seconds float64) float64 {
	return plotLeft + (plotRight-plotLeft)*(math.Log10(seconds)-a.low)/(a.high-a.low)
}
