package stats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A scan's layout is blamed once it reads wasteFactor times what it uses, and leastWaste bytes too many.
const (
	wasteFactor = 8
	leastWaste  = 256 << 10
)

// cause is something that took time, and what to say of it.
type cause struct {
	time time.Duration
	text string
}

func longestFirst(a, b cause) int { return cmp.Compare(b.time, a.time) }

func greatest(causes ...cause) cause { return slices.MinFunc(causes, longestFirst) }

// Verdict names what most held the statement up, in one line of at most 100
// characters, such as "decode-bound: 71% of worker time in Zstandard". The word
// before the colon is for programs too; docs/profiling.md lists them.
func (p *Profile) Verdict() string {
	whole := p.Wall + p.Registering
	ofWall := func(d time.Duration, bound, doing string) cause {
		return cause{d, fmt.Sprintf("%s-bound: %s of the time %s", bound, percent(d, whole), doing)}
	}
	// The reader is at fault only while it is busy and the workers are blocked or have nothing to
	// do. They also wait for room in the result when the reader is waiting for an earlier partition.
	blocked := time.Duration(float64(p.Parallel) * fraction(p.Phases.WaitConsumer, p.Phases.Total()))
	stalled := min(p.Consumer, p.between()+blocked)
	working := min(p.Parallel, p.Parallel+p.between()-stalled)
	serial := p.heaviest(func(o Operator) time.Duration { return o.Serial })
	return shorten(greatest(
		cause{working, p.workVerdict()},
		ofWall(stalled, "consumer", "waiting for the result to be read or written out"),
		ofWall(p.Opening+p.Registering, "open", "opening sources and loading their axes"),
		ofWall(p.Parsing+p.Planning, "plan", "parsing and planning"),
		cause{p.Serial, ofWall(serial.Serial, "serial", "on one thread in "+serial.title()).text},
		ofWall(p.Hooks, "hook", "in the program's hooks"),
		ofWall(p.between()-stalled, "overhead", "starting, feeding and stopping the workers"),
	).text, width)
}

// between returns the wall time that no other part claims.
func (p *Profile) between() time.Duration {
	return max(0, p.Wall-p.Parsing-p.Opening-p.Planning-p.Parallel-p.Serial-p.Hooks)
}

// workerTime is what shares of "worker time" are of.
func (p *Profile) workerTime() time.Duration { return p.Phases.work() + p.Serial }

// workVerdict blames one stage of the pipelines.
func (p *Profile) workVerdict() string {
	phases := p.Phases
	if phases.WaitThread > 2*phases.work() {
		return fmt.Sprintf("thread-bound: workers spent %s of their time waiting for the engine's threads", percent(phases.WaitThread, phases.Total()))
	}
	share := func(d time.Duration, bound, doing string) string {
		return fmt.Sprintf("%s-bound: %s of worker time %s", bound, percent(d, p.workerTime()), doing)
	}
	reading := phases.Read + phases.WaitRead
	if layout := p.layoutVerdict(); layout != "" && reading+phases.Decompress > phases.Convert+phases.Compute {
		return layout
	}
	decoding := share(phases.Decompress, "decode", "decompressing")
	if codecs := p.codecs(); len(codecs) > 0 && 4*p.Codecs[codecs[0]] > 3*phases.Decompress {
		decoding = share(p.Codecs[codecs[0]], "decode", "in "+codecs[0])
	}
	computing := share(phases.Compute, "compute", "in the operators")
	if o := p.heaviest(Operator.computing); 2*o.computing() > phases.Compute {
		computing = share(o.Time, "compute", "in "+o.title())
	}
	verdict := greatest(
		cause{phases.Compute, computing},
		cause{reading, share(reading, "read", fmt.Sprintf("reading %s in %s", size(p.BytesRead), counted(p.Requests, "request", "requests")))},
		cause{phases.Decompress, decoding},
		cause{phases.Convert, share(phases.Convert, "convert", "unpacking and copying to Arrow")},
	).text
	caveat := p.caveat()
	return shorten(verdict, width-len(caveat)) + caveat
}

// caveat tells of threads that had little to do, or else of a stage that came a close second.
func (p *Profile) caveat() string {
	phases := p.Phases
	if active := float64(phases.work()) / float64(max(1, p.Parallel)); p.Threads > 1 && active < 0.55*float64(p.Threads) {
		return fmt.Sprintf("; %.1f of %d threads at work", active, p.Threads)
	}
	stages := []cause{{phases.Compute, "computing"}, {phases.Read + phases.WaitRead, "reading"}, {phases.Decompress, "decompressing"}, {phases.Convert, "converting"}}
	if slices.SortStableFunc(stages, longestFirst); 4*stages[1].time > 3*stages[0].time {
		return "; " + percent(stages[1].time, p.workerTime()) + " " + stages[1].text
	}
	return ""
}

// layoutVerdict blames the chunks of a scan that did most of the reading and used little of it, if there is one.
func (p *Profile) layoutVerdict() string {
	for _, o := range p.Operators {
		s := o.Scan
		if s == nil || 2*s.moved() <= p.moved() || s.moved() < wasteFactor*s.BytesUsed+leastWaste {
			continue
		}
		cost := "read " + size(s.BytesRead)
		if s.BytesRead < wasteFactor*s.BytesUsed {
			cost = "decoded " + size(s.BytesDecoded)
		}
		return fmt.Sprintf("layout-bound: %s to use %s: chunks %s", cost, size(s.BytesUsed), s.excess())
	}
	return ""
}

func (r Reads) moved() int64 { return max(r.BytesRead, r.BytesDecoded) }

// excess says along which axes the chunks hold far more than was selected.
func (s *Scan) excess() string {
	var whole, spans []string
	for _, axis := range s.Axes {
		switch {
		case axis.Spanned < 2*axis.Selected || axis.Selected == 0:
		case axis.Spanned == axis.Length:
			whole = append(whole, axis.Name)
		default:
			spans = append(spans, exact(axis.Spanned)+" of "+axis.Name)
		}
	}
	if whole != nil {
		spans = slices.Insert(spans, 0, "all of "+listed(whole))
	}
	if spans == nil {
		return "hold far more cells than are needed"
	}
	return "span " + listed(spans)
}

// codecs returns the codecs' names, the slowest first.
func (p *Profile) codecs() []string {
	return slices.SortedFunc(maps.Keys(p.Codecs), func(a, b string) int {
		return cmp.Or(cmp.Compare(p.Codecs[b], p.Codecs[a]), cmp.Compare(a, b))
	})
}

func (p *Profile) heaviest(weight func(Operator) time.Duration) (heaviest Operator) {
	for _, o := range p.Operators {
		if weight(o) > weight(heaviest) {
			heaviest = o
		}
	}
	return heaviest
}

// computing is the operator's time in the Compute phase. Scans and the output spend theirs in the others.
func (o Operator) computing() time.Duration {
	if o.Scan != nil || o.Depth == 0 {
		return 0
	}
	return o.Time - o.Serial
}

func (o Operator) title() string {
	if o.Strategy == "" {
		return o.Name + " " + o.Detail
	}
	return o.Name + " [" + o.Strategy + "] " + o.Detail
}
