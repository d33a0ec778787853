package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/peer"
	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// enterPeer takes a peer's answer, and lines up its runs.
func (t *trial) enterPeer(ctx context.Context, name string) *report.Measurement {
	library, job := t.peerJob(name)
	switch {
	case t.python.Versions[library] == "":
		return &report.Measurement{Status: report.Missing}
	case t.tool != "" && library == report.Xarray && t.python.Versions[t.tool] == "":
		return &report.Measurement{Status: report.Missing}
	case name == report.DuckDB && t.noParquet || t.tool != "" && library != report.Xarray:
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
	overran := false
	t.pending = append(t.pending, func(keep bool) error {
		if overran || m.Status != report.Measured {
			return nil
		}
		switch sample, err := server.Run(job); {
		case errors.Is(err, peer.ErrTimeout): // It has finished in time before, so the limit is no bound on its speed.
			overran, m.Samples, m.Note = true, append(m.Samples, first), "a later run was stopped, so its first run counts instead"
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
