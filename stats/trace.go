package stats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"
)

// event is one entry of the Chrome trace-event format, whose times are in microseconds.
type event struct {
	Name     string  `json:"name"`
	Kind     string  `json:"ph"` // X is a span, i an instant, and M names a lane
	Start    float64 `json:"ts"`
	Duration float64 `json:"dur"`
	Process  int     `json:"pid"`
	Lane     int     `json:"tid"`
	Args     any     `json:"args,omitempty"`
}

const queryLane = 1

type timeline struct {
	events []event
	lanes  []workerLane // numbered from queryLane+1
}

type workerLane struct {
	worker int
	free   time.Duration
}

func (t *timeline) add(kind, name string, lane int, start, length time.Duration, args any) {
	t.events = append(t.events, event{name, kind, float64(start) / 1e3, float64(length) / 1e3, 1, lane, args})
}

func (t *timeline) label(what string, lane int, name string) {
	t.add("M", what, lane, 0, 0, map[string]string{"name": name})
}

// place returns the lane of a partition's worker. Spans in a lane must not overlap, so
// a worker has another when two pipelines run at once, as the branches of a union can.
func (t *timeline) place(p Partition) int {
	i := slices.IndexFunc(t.lanes, func(l workerLane) bool { return l.worker == p.Worker && l.free <= p.Start })
	if i < 0 {
		i, t.lanes = len(t.lanes), append(t.lanes, workerLane{worker: p.Worker})
		t.label("thread_name", queryLane+1+i, fmt.Sprint("worker ", p.Worker))
	}
	t.lanes[i].free = p.Start + p.Time
	return queryLane + 1 + i
}

// WriteTrace writes a timeline in the Chrome trace-event format, which Perfetto opens.
// It has a lane for each worker's partitions, and one for the steps outside the workers.
func (p *Profile) WriteTrace(w io.Writer) error {
	t := new(timeline)
	t.label("process_name", queryLane, "ravel")
	t.label("thread_name", queryLane, "query")
	t.add("X", shorten(p.SQL, width), queryLane, 0, p.Wall, map[string]string{"sql": p.SQL, "verdict": p.Verdict()})
	for _, step := range p.Steps {
		t.add("X", step.Name, queryLane, step.Start, step.Time, nil)
	}
	var last time.Duration
	for _, part := range slices.SortedFunc(slices.Values(p.Partitions), func(a, b Partition) int { return cmp.Compare(a.Start, b.Start) }) {
		t.add("X", p.name(part), t.place(part), part.Start, part.Time, part)
		last = max(last, part.Start+part.Time)
	}
	if p.Dropped > 0 {
		t.add("i", counted(p.Dropped, "later record was", "later records were")+" dropped", queryLane, last, 0, nil)
	}
	return json.NewEncoder(w).Encode(map[string]any{"traceEvents": t.events, "displayTimeUnit": "ms"})
}
