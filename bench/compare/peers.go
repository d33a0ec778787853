package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/peer"
	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// runner does one run of a peer. Unless answer is empty, it then writes the result there as an Arrow stream.
type runner func(answer string) (report.Sample, error)

// enterPeer takes a peer's answer, and lines up its runs.
func (t *trial) enterPeer(ctx context.Context, name string) *report.Measurement {
	if !t.installed(name) {
		return &report.Measurement{Status: report.Missing}
	}
	if name == report.DuckDB {
		t.warm(t.scenario)
	}
	job := t.peerJob(name)
	run := t.pythonRunner(ctx, name, job)
	if name == report.CDO {
		run = t.cdoRunner(ctx)
	}
	m := &report.Measurement{Status: report.Measured}
	stop := func(err error) {
		m.Status, m.Note = report.Failed, err.Error()
		if errors.Is(err, peer.ErrTimeout) {
			m.Status, m.Note, m.Limit = report.TimedOut, "", job.Timeout
		}
	}
	first, err := t.firstRun(name, run, m)
	if err != nil {
		stop(err)
		return m
	}
	if serverOf(name) == report.Xarray && t.agrees(m.Answer) != nil {
		// Sums in float32 can drift by more than the tolerance. It is still timed as users run it.
		widened := job
		widened.Widen, widened.Timeout, m.Note = true, 4*t.timeout, "agrees only when it computes in float64"
		if _, err := t.firstRun(name, t.pythonRunner(ctx, name, widened), m); err != nil {
			m.Note = "in float64: " + err.Error()
		}
	}
	m.WarmUp = first.Latency
	if t.slow > 0 && first.Latency >= t.slow && name != report.Native { // The floor's target is too close for one run.
		m.Samples = []report.Sample{first}
		return m
	}
	overran := false
	t.pending = append(t.pending, func(keep bool) error {
		if overran || m.Status != report.Measured {
			return nil
		}
		sample, err := run("")
		switch {
		case errors.Is(err, peer.ErrTimeout): // It has finished in time before, so the limit is no bound on its speed.
			overran, m.Samples, m.Note = true, append(m.Samples, first), "a later run was stopped, so its first run counts instead"
		case err != nil:
			stop(err)
		case keep:
			m.Samples = append(m.Samples, sample)
		}
		return nil
	})
	return m
}

func (t *trial) installed(name string) bool {
	switch name {
	case report.CDO:
		return t.cdoProgram != nil
	case report.Native:
		return t.python.Has(peer.NativeLibraries()...)
	case report.Xarray, report.Dask:
		return t.python.Has(name, cmp.Or(t.extension, report.Xarray))
	}
	return t.python.Has(name)
}

// firstRun keeps the run's answer in m. The native libraries only decode, and have none.
func (t *trial) firstRun(name string, run runner, m *report.Measurement) (report.Sample, error) {
	if name == report.Native {
		return run("")
	}
	sample, err := run(t.answerPath())
	if err == nil {
		m.Answer, err = t.takeAnswer()
	}
	return sample, err
}

func serverOf(name string) string {
	if name == report.Dask {
		return report.Xarray
	}
	return name
}

func (t *trial) pythonRunner(ctx context.Context, name string, job peer.Job) runner {
	return func(answer string) (report.Sample, error) {
		server, err := t.server(ctx, serverOf(name))
		if err != nil {
			return report.Sample{}, err
		}
		job.Answer = answer
		return server.Run(job)
	}
}

func (t *trial) peerJob(name string) peer.Job {
	job := peer.Job{
		Query: cmp.Or(t.xarray, t.name), SQL: cmp.Or(t.peerSQL, t.sql), Threads: t.Threads, Dask: name == report.Dask, Timeout: t.limit(name),
		Tables: t.tables.under(t.data(t.Scale)), Rehearsal: t.tables.under(t.data(tinyScale)),
	}
	if t.remote {
		job.Tables, job.S3 = t.tables.under(t.s3URL), t.peerS3()
	}
	return job
}

// limit returns when a peer's run is stopped, which for some is as soon as it has clearly lost.
func (t *trial) limit(name string) time.Duration {
	const grace = time.Second / 2
	eager, ravel := t.outcome.Engines[report.Xarray], t.outcome.Engines[report.Ravel]
	switch {
	case t.smoke:
	case name == report.Dask && eager != nil && eager.Status == report.Measured: // Only the faster of the two counts.
		return min(t.timeout, eager.WarmUp*5/4+grace)
	case t.cutoff > 0 && (name == report.XarraySQL || name == report.DuckDB):
		return min(t.timeout, time.Duration(t.cutoff)*ravel.WarmUp+grace)
	}
	return t.timeout
}
