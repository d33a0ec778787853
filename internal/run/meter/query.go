package meter

import (
	"context"
	"runtime/pprof"
	"strings"
	"sync"
	"time"

	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/stats"
)

// keptSteps bounds the memory of a profile.
const keptSteps = 1000

// Query gathers the counters of one statement. The zero value counts, and calls no hook.
//
// Each moment of wall time is claimed at most once: by the partitions if one is
// under way, and otherwise by the innermost step, such as an opening inside planning.
type Query struct {
	Traffic Traffic
	// Operators are in the plan's order: each is followed by its inputs.
	Operators []*Operator
	Memory    *budget.Budget // nil until the statement runs

	sql     string
	threads int
	began   time.Duration   // by Now
	labels  context.Context // has the caller's pprof labels

	hooks   []stats.Hooks
	hooking sync.Mutex // held while one is called

	// These belong to the goroutine that reads the result.
	started, ended time.Duration // by Now, or zero
	asking         time.Duration // in which it waited for records
	failure        error
	profile        *stats.Profile

	mu                                  sync.Mutex
	parsing, opening, planning, inHooks time.Duration
	stepped                             time.Duration // the sum of what steps have claimed
	steps                               []stats.Step
	droppedSteps                        int64
	partitions                          partitions
	codecs                              map[string]time.Duration
	readings                            int64
	chunksExpected                      float64
}

// NewQuery begins the counters of a statement that has just been parsed.
func NewQuery(sql string, parsing time.Duration, threads int, hooks []stats.Hooks) *Query {
	return &Query{
		sql: sql, threads: threads, began: Now() - parsing, hooks: hooks,
		parsing: parsing, steps: []stats.Step{{Name: "parsing", Time: parsing}},
	}
}

// Attach returns a context whose reads are counted in q.
func (q *Query) Attach(ctx context.Context) context.Context {
	q.labels = ctx
	return WithTraffic(ctx, &q.Traffic)
}

// Add makes an operator the next of the plan.
func (q *Query) Add(o *Operator) {
	o.index, q.Operators = len(q.Operators), append(q.Operators, o)
}

// Label gives the calling goroutine, and those that it starts, the pprof labels of an operator.
func (q *Query) Label(o *Operator) {
	const longest = 200
	if q.labels != nil {
		labels := pprof.Labels("ravel.query", prefix(q.sql, longest), "ravel.operator", prefix(strings.TrimSpace(o.Name+" "+o.Detail), longest))
		pprof.SetGoroutineLabels(pprof.WithLabels(q.labels, labels))
	}
}

// prefix returns the first n characters.
func prefix(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}

// Opening begins a step that opens a source or loads an axis.
func (q *Query) Opening(what string) (end func()) { return q.step("opening "+what, &q.opening) }

// Planning begins the step of that name.
func (q *Query) Planning() (end func()) { return q.step("planning", &q.planning) }

// Serially begins a step in which an operator works outside the workers.
func (q *Query) Serially(o *Operator) (end func()) {
	q.Label(o)
	return q.step(o.Name, &o.serial)
}

// step adds to account the time until end that nothing else claims. A step with a name is kept for the trace.
func (q *Query) step(name string, account *time.Duration) (end func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	start := Now()
	before := q.unclaimed(start)
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		now := Now()
		own := max(0, q.unclaimed(now)-before)
		*account, q.stepped = *account+own, q.stepped+own
		switch {
		case name == "" || own == 0:
		case len(q.steps) == keptSteps:
			q.droppedSteps++
		default:
			q.steps = append(q.steps, stats.Step{Name: name, Start: start - q.began, Time: now - start})
		}
	}
}

func (q *Query) unclaimed(now time.Duration) time.Duration {
	return now - q.stepped - q.partitions.parallel(now)
}

// Start marks the end of planning, and gives the account that the statement runs in.
func (q *Query) Start(memory *budget.Budget) { q.started, q.Memory = Now(), memory }

// Asked records that the result's reader has waited for the engine since a time.
func (q *Query) Asked(since time.Duration) {
	if !q.Ended() {
		q.asking += Now() - since
	}
}

// Ended reports whether End has been called.
func (q *Query) Ended() bool { return q.ended != 0 }

// End stops the wall clock, once the workers have stopped. It returns the
// statement's error: the one that it is given, or else a hook's panic.
func (q *Query) End(failure error) error {
	if q.Ended() {
		return failure
	}
	q.ended, q.failure = Now(), failure
	err := q.call("Done", func(h *stats.Hooks) {
		if h.Done != nil {
			h.Done(q.Profile())
		}
	})
	if failure != nil {
		return failure
	}
	return err
}
