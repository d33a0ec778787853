package stats

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	titleWidth = 50 // of the plan's first column
	maxIndent  = 24
	barWidth   = 30
	leastShown = 0.005 // of a whole, since less would print as 0%
)

// String renders the profile in lines of at most 100 characters: the plan with
// each operator's figures, where the time went, and last the verdict.
func (p *Profile) String() string {
	g := new(page)
	for _, section := range []func(*page){p.writePlan, p.writePhases, p.writeSpread, p.writeTotals} {
		before := len(g.lines)
		if section(g); len(g.lines) > before {
			g.addf("")
		}
	}
	g.addf("%s", p.Verdict())
	return strings.Join(g.lines, "\n")
}

func (p *Profile) writePlan(g *page) {
	const row = "%-*s %8s %5s %8s %8s %7s %8s"
	if len(p.Operators) > 0 {
		g.addf(row, titleWidth, "Operator", "Time", "Share", "Rows in", "Rows out", "Batches", "Memory")
	}
	for _, o := range p.Operators {
		indent := strings.Repeat(" ", max(0, min(2*o.Depth, maxIndent)))
		rowsIn, memory := brief(o.RowsIn), ""
		if o.Scan != nil {
			rowsIn = ""
		}
		if o.PeakMemory > 0 {
			memory = strings.Replace(size(o.PeakMemory), "bytes", "B", 1)
		}
		under := indent + "    "
		title, rest := cutLine(printable(o.title()), titleWidth-len(indent))
		g.addf(row, titleWidth, indent+title, duration(o.Time), percent(o.Time, p.workerTime()), rowsIn, brief(o.RowsOut), brief(o.Batches), memory)
		g.note(under, string(rest))
		if o.BytesSpilled > 0 {
			g.note(under+"spilled      ", size(o.BytesSpilled))
		}
		if s := o.Scan; s != nil {
			g.note(under+"pushed down  ", strings.Join(s.Pushed, "; "))
			g.note(under+"not pushed   ", strings.Join(s.NotPushed, "; "))
			if s.RowsSkipped > 0 {
				g.note(under+"skipped      ", brief(s.RowsSkipped)+" rows, by statistics")
			}
			g.note(under+"positions    ", s.positions())
			g.note(under+"chunks       ", s.chunks(s.ChunksTotal, s.ChunksPruned))
			g.note(under+"bytes        ", s.bytes())
		}
	}
}

func (s *Scan) positions() string {
	var axes figures
	for _, axis := range s.Axes {
		text := fmt.Sprintf("%s %s of %s", axis.Name, exact(axis.Selected), exact(axis.Length))
		switch {
		case axis.Selected == axis.Length:
			continue
		case axis.Planned == axis.Length:
			text += " (by a join)"
		case axis.Planned > axis.Selected:
			text += " (" + exact(axis.Planned) + " before a join)"
		}
		axes = append(axes, text)
	}
	return axes.String()
}

func (r Reads) chunks(total, pruned int64) string {
	if total == 0 {
		return ""
	}
	parts := figures{fmt.Sprintf("%s read of %s", exact(r.ChunksRead), exact(total))}
	parts.count(pruned, exact, "pruned")
	parts.count(r.ChunksAbsent, exact, "absent")
	parts.count(total-pruned-r.ChunksAbsent-r.ChunksRead, exact, "not needed")
	return parts.String()
}

func (r Reads) bytes() string {
	var parts figures
	parts.count(r.BytesRead, size, "read")
	parts.count(r.BytesDecoded, size, "decoded")
	parts.count(r.BytesUsed, size, "used")
	return parts.String()
}

func (p *Profile) writePhases(g *page) {
	if p.Spread.Count == 0 {
		return
	}
	g.addf("%-22s %8s", "Worker time", duration(p.workerTime()))
	bar := func(label string, d time.Duration, note string) {
		if fraction(d, p.workerTime()) >= leastShown {
			blocks := strings.Repeat("█", int(math.Round(barWidth*fraction(d, p.workerTime()))))
			g.addf("  %-20s %8s %4s  %s", label, duration(d), percent(d, p.workerTime()), shorten(blocks+" "+note, width-38))
		}
	}
	var codecs figures
	for _, name := range p.codecs() {
		codecs.time(name, p.Codecs[name])
	}
	bar("reading", p.Phases.Read, "")
	bar("waiting for reads", p.Phases.WaitRead, "")
	bar("decompressing", p.Phases.Decompress, codecs.String())
	bar("converting", p.Phases.Convert, "")
	bar("computing", p.Phases.Compute, "")
	bar("between pipelines", p.Serial, "")
}

func (p *Profile) writeSpread(g *page) {
	s := p.Spread
	if s.Count == 0 {
		return
	}
	g.addf("%s: median %s, 95th percentile %s. The slowest:", counted(s.Count, "partition", "partitions"), duration(s.Median), duration(s.P95))
	for _, slow := range s.Slowest {
		g.addf("  %8s  %s", duration(slow.Time), shorten(p.name(slow)+", "+slow.summary(1), width-12))
	}
}

// name returns the operator and the chunks of a partition.
func (p *Profile) name(part Partition) string {
	if part.Operator < 0 || part.Operator >= len(p.Operators) {
		return part.Chunks
	}
	return strings.TrimSpace(p.Operators[part.Operator].Name + " " + part.Chunks)
}

// String returns the partition's figures on one line.
func (p Partition) String() string {
	return strings.TrimSpace(fmt.Sprintf("operator %d %s", p.Operator, p.Chunks)) + " took " + duration(p.Time) + ": " + p.summary(math.MaxInt)
}

// summary names at most so many phases, the longest first.
func (p Partition) summary(most int) string {
	parts := figures{fmt.Sprint("worker ", p.Worker), counted(p.Rows, "row", "rows")}
	parts.count(p.BytesRead, size, "read")
	if most > 1 {
		parts.count(p.BytesDecoded, size, "decoded")
	}
	phases := []cause{
		{p.Phases.Read, "reading"}, {p.Phases.Decompress, "decompressing"}, {p.Phases.Convert, "converting"}, {p.Phases.Compute, "computing"},
		{p.Phases.WaitRead, "waiting for reads"}, {p.Phases.WaitThread, "waiting for a thread"},
		{p.Phases.WaitWorker, "waiting for a worker"}, {p.Phases.WaitConsumer, "waiting for the consumer"},
	}
	slices.SortStableFunc(phases, longestFirst)
	for _, phase := range phases[:min(most, len(phases))] {
		if fraction(phase.time, p.Time) >= leastShown {
			parts = append(parts, percent(phase.time, p.Time)+" "+phase.text)
		}
	}
	return parts.String()
}

func (p *Profile) writeTotals(g *page) {
	var wall, waits figures
	wall.time("parsing", p.Parsing)
	wall.time("opening", p.Opening)
	wall.time("planning", p.Planning)
	if len(p.Operators) > 0 {
		wall.time("running", p.Parallel+p.Serial+p.Hooks+p.between())
	}
	g.note("Wall time  ", wall.after(duration(p.Wall)))
	if p.Registering > 0 {
		g.note("Before it  ", "registering sources "+duration(p.Registering))
	}
	waits.time("idle", p.Idle)
	waits.time("waiting for the consumer", p.Phases.WaitConsumer)
	waits.time("waiting for each other", p.Phases.WaitWorker)
	if p.Phases.WaitThread > p.Phases.Total()/100 {
		waits.time("waiting for a thread", p.Phases.WaitThread)
	}
	if p.Spread.Count > 0 {
		g.note("Threads    ", waits.after(exact(int64(p.Threads))))
	}
	if p.Requests > 0 {
		g.note("Requests   ", exact(p.Requests)+", and "+counted(p.Retries, "retry", "retries"))
	}
	if p.PeakMemory > 0 {
		g.note("Memory     ", size(p.PeakMemory)+" reserved at the peak")
	}
	g.note("Failed     ", p.Error)
}
