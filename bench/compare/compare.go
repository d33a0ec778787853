package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel/bench/compare/internal/child"
	"github.com/ravelsql/ravel/bench/compare/internal/parity"
	"github.com/ravelsql/ravel/bench/compare/internal/peer"
	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// ravelTimeout turns a hang into a failure.
const ravelTimeout = 10 * time.Minute

// trial is one scenario being measured.
type trial struct {
	*harness
	*scenario
	outcome *report.Scenario
	// pending holds a function for each engine that is yet to be timed. It does one run, and keeps the figures if told to.
	pending []func(keep bool) error
}

// compare checks that the engines agree on a scenario, and then times them. It keeps the peers' earlier results, if any.
func (h *harness) compare(ctx context.Context, s *scenario, earlier *report.Scenario) *report.Scenario {
	t := &trial{harness: h, scenario: s}
	t.outcome = &report.Scenario{Name: s.name, Traits: s.traits, SQL: strings.Join(strings.Fields(s.sql), " "), Engines: map[string]*report.Measurement{}}
	if earlier != nil && earlier.SQL == t.outcome.SQL {
		for _, name := range report.Peers() {
			if m := earlier.Engines[name]; m.Settled() {
				t.outcome.Engines[name] = m
			}
		}
	}
	if err := t.run(ctx); err != nil {
		t.outcome.Failure = err.Error()
	}
	return t.outcome
}

func (t *trial) run(ctx context.Context) error {
	if err := t.enterRavel(ctx); err != nil {
		return fmt.Errorf("ravel: %w", err)
	}
	var mismatches error
	for _, name := range report.Peers() {
		if t.outcome.Engines[name] == nil && slices.Contains(t.peers, name) {
			t.outcome.Engines[name] = t.enterPeer(ctx, name)
		}
		if m := t.outcome.Engines[name]; m != nil && m.Answer != nil {
			if err := t.agrees(m.Answer); err != nil {
				mismatches = errors.Join(mismatches, fmt.Errorf("ravel against %s: %w", name, err))
			}
		}
	}
	if mismatches != nil {
		return mismatches
	}
	// The engines take turns, so that a change in the machine's load falls on all of them.
	for round := 1; round < t.warmups+t.runs; round++ {
		for _, once := range t.pending {
			if err := once(round >= t.warmups); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trial) answerPath() string { return filepath.Join(t.scratch, "answer.arrows") }

// takeAnswer digests the answer that a run has written.
func (t *trial) takeAnswer() (*parity.Digest, error) {
	file, err := os.Open(t.answerPath())
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	stream, err := ipc.NewReader(file)
	if err != nil {
		return nil, err
	}
	defer stream.Release()
	return parity.Of(stream, t.keys)
}

func (t *trial) agrees(answer *parity.Digest) error {
	if t.anyRows {
		return parity.SameShape(t.outcome.Engines[report.Ravel].Answer, answer)
	}
	return parity.Same(t.outcome.Engines[report.Ravel].Answer, answer, countColumn)
}

// enterRavel takes Ravel's answer, and lines up its runs and their variants.
func (t *trial) enterRavel(ctx context.Context) (err error) {
	job := child.Job{SQL: t.sql, Tables: t.tables.under(t.data(t.Scale)), Threads: t.Threads}
	if t.remote {
		job.Tables, job.Settings = t.tables.under(t.s3URL), t.ravelS3()
	}
	runChild := func(job child.Job) (report.Sample, error) {
		ctx, cancel := context.WithTimeout(ctx, ravelTimeout)
		defer cancel()
		return child.Run(ctx, job)
	}
	enter := func(name string, change func(*child.Job)) {
		m, job := &report.Measurement{Status: report.Measured}, job
		change(&job)
		t.outcome.Engines[name] = m
		t.pending = append(t.pending, func(keep bool) error {
			sample, err := runChild(job)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if keep {
				m.Samples = append(m.Samples, sample)
			}
			return nil
		})
	}
	enter(report.Ravel, func(*child.Job) {})
	enter(report.Floor, func(j *child.Job) { j.Floor, j.SQL = true, cmp.Or(t.needs, t.sql) })
	if t.traits.Large {
		enter(report.OneThread, func(j *child.Job) { j.Threads = 1 })
		if t.Threads != 2 {
			enter(report.TwoThreads, func(j *child.Job) { j.Threads = 2 })
		}
	}
	if t.traits.Workload && t.Scale >= 10*tinyScale {
		enter(report.Tenth, func(j *child.Job) { j.Tables = t.tables.under(t.data(t.tenth())) })
	}
	job.Answer = t.answerPath()
	if _, err = runChild(job); err == nil {
		t.outcome.Engines[report.Ravel].Answer, err = t.takeAnswer()
	}
	return err
}

// enterPeer takes a peer's answer, and lines up its runs.
func (t *trial) enterPeer(ctx context.Context, name string) *report.Measurement {
	library, job := t.peerJob(name)
	switch {
	case t.python.Versions[library] == "":
		return &report.Measurement{Status: report.Missing}
	case name == report.DuckDB && t.noParquet:
		return &report.Measurement{Status: report.NotApplicable}
	case name == report.DuckDB:
		t.warm(t.scenario)
	}
	m := &report.Measurement{Status: report.Measured}
	stopped := func(err error) *report.Measurement {
		if m.Status, m.Note = report.Failed, err.Error(); errors.Is(err, peer.ErrTimeout) {
			m.Status, m.Note, m.Limit = report.TimedOut, "", job.Timeout
		}
		return m
	}
	server, err := t.server(ctx, library)
	if err != nil {
		return stopped(err)
	}
	first, err := t.answerOf(server, job, m)
	if err != nil {
		return stopped(err)
	}
	if library == report.Xarray && t.agrees(m.Answer) != nil {
		// Sums in float32 can drift by more than the tolerance. It is still timed as users run it.
		widened := job
		widened.Widen, widened.Timeout, m.Note = true, 4*t.timeout, "agrees only when it computes in float64"
		if _, err := t.answerOf(server, widened, m); err != nil {
			m.Note = "in float64: " + err.Error()
		}
	}
	if m.WarmUp = first.Latency; t.slow > 0 && first.Latency >= t.slow {
		m.Samples = []report.Sample{first}
		return m
	}
	t.pending = append(t.pending, func(keep bool) error {
		if m.Status != report.Measured {
			return nil
		}
		switch sample, err := server.Run(job); {
		case errors.Is(err, peer.ErrTimeout): // It has finished in time before, so the limit is no bound on its speed.
			m.Samples, m.Note = append(m.Samples, first), "a run passed the time limit, and the first run stands in for it"
		case err != nil:
			stopped(err)
		case keep:
			m.Samples = append(m.Samples, sample)
		}
		return nil
	})
	return m
}

func (t *trial) answerOf(server *peer.Server, job peer.Job, m *report.Measurement) (sample report.Sample, err error) {
	job.Answer = t.answerPath()
	if sample, err = server.Run(job); err == nil {
		m.Answer, err = t.takeAnswer()
	}
	return sample, err
}

// peerJob returns a peer's run of the scenario, and the package whose server does it.
func (t *trial) peerJob(name string) (library string, job peer.Job) {
	job = peer.Job{
		Query: cmp.Or(t.xarray, t.name), SQL: cmp.Or(t.peerSQL, t.sql), Threads: t.Threads, Timeout: t.timeout,
		Tables: t.tables.under(t.data(t.Scale)), Rehearsal: t.tables.under(t.data(tinyScale)),
	}
	if t.remote {
		job.Tables, job.S3 = t.tables.under(t.s3URL), t.peerS3()
	}
	if name != report.Dask {
		return name, job
	}
	job.Dask = true
	if eager := t.outcome.Engines[report.Xarray]; !t.smoke && eager != nil && eager.Status == report.Measured {
		// Only the faster of the two counts, so Dask is stopped once it has clearly lost.
		job.Timeout = min(t.timeout, eager.WarmUp*5/4+time.Second/2)
	}
	return report.Xarray, job
}
