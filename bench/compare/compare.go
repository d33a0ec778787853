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
			// The native floor is cheap, and its target too close for figures from different hours.
			again := name == report.Native && slices.Contains(h.peers, name)
			if m := earlier.Engines[name]; m.Settled() && !again {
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
		if !t.involves(name) {
			t.outcome.Engines[name] = &report.Measurement{Status: report.NotApplicable}
		} else if t.outcome.Engines[name] == nil && slices.Contains(t.peers, name) {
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
func (t *trial) enterRavel(ctx context.Context) error {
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
	floor := func(j *child.Job) { j.Floor, j.SQL = true, cmp.Or(t.needs, t.sql) }
	if !t.noFloor {
		enter(report.Floor, floor)
	}
	if t.traits.Large {
		enter(report.OneThread, func(j *child.Job) { j.Threads = 1 })
		if t.Threads != 2 {
			enter(report.TwoThreads, func(j *child.Job) { j.Threads = 2 })
		}
	}
	if t.traits.Large && t.Threads == 2 || t.involves(report.Native) {
		enter(report.FloorOneThread, func(j *child.Job) {
			floor(j)
			j.Threads = 1
		})
	}
	if t.traits.Suite == report.Scans && t.Scale >= 10*tinyScale {
		enter(report.Tenth, func(j *child.Job) { j.Tables = t.tables.under(t.data(t.tenth())) })
	}
	job.Answer = t.answerPath()
	first, err := runChild(job)
	if err != nil {
		return err
	}
	m := t.outcome.Engines[report.Ravel]
	m.WarmUp = first.Latency
	m.Answer, err = t.takeAnswer()
	return err
}
