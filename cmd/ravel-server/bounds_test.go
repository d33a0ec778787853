package main

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"
)

func (s *testServer) waitForQueries(t *testing.T, count int) {
	t.Helper()
	waitFor(t, "the number of queries", func() bool { return s.gate.count() == count })
}

func TestQueriesRunWaitOrAreRefused(t *testing.T) {
	s := start(t, "--max-running", "1", "--max-waiting", "1")
	c := connect(t, s.address)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	_, _, err := c.begin(ctx, endlessRows)
	must(t, err)
	waited := make(chan struct{})
	go func() {
		defer close(waited)
		c.wantRows(t, "SELECT 1", "1")
	}()
	s.waitForQueries(t, 2)
	c.wantFailure(t, "SELECT 2", codes.ResourceExhausted, "1 queries running (--max-running) and 1 waiting")
	hangUp()
	<-waited
	s.waitForQueries(t, 0)
}

func TestSessionsAreBounded(t *testing.T) {
	s := start(t, "--max-sessions", "1", "--session-tables", "1MB")
	first, second := connect(t, s.address), connect(t, s.address)
	first.wantRows(t, "CREATE TABLE small AS FROM range(1000)", "")
	first.wantFailure(t, "CREATE TABLE large AS SELECT sin(range) FROM range(200000)", codes.ResourceExhausted, "limit of 1 MB")
	second.wantFailure(t, "SELECT 1", codes.ResourceExhausted, "--max-sessions")
	must(t, first.Close())
	waitFor(t, "the session to close", func() bool { return s.openSessions() == 0 })
	second.wantRows(t, "SELECT 1", "1")
}

func TestAnIdleSessionEnds(t *testing.T) {
	s := start(t, "--idle-timeout", "200ms")
	c := connect(t, s.address)
	_, err := c.ExecuteUpdate(t.Context(), "CREATE VIEW v AS SELECT 1")
	must(t, err)
	waitFor(t, "the session to close", func() bool { return s.openSessions() == 0 })
	_, err = c.Execute(t.Context(), "FROM v")
	wantStatus(t, err, codes.NotFound, `"v"`)
}

func TestAQuerysTimeAndMemoryAreBounded(t *testing.T) {
	c := connect(t, start(t, "--query-timeout", "100ms").address)
	for _, sql := range []string{endlessWork, "CREATE TABLE k AS " + endlessWork, "PIVOT (" + endlessWork + ") t(n) ON n USING count(*)"} {
		c.wantFailure(t, sql, codes.DeadlineExceeded, "100ms (--query-timeout)")
	}
	const unspillable = "SELECT max(m) FROM (SELECT lag(range) OVER (ORDER BY sin(range)) AS m FROM range(1000000))"
	connect(t, start(t, "--query-memory", "2MB").address).wantFailure(t, unspillable, codes.ResourceExhausted, "2 MB")
}

func TestAStalledClientLosesItsTurn(t *testing.T) {
	for _, flag := range []string{"--stall-timeout", "--query-timeout"} {
		s := start(t, flag, "1s")
		_, reader, err := connect(t, s.address).begin(t.Context(), endlessRows)
		must(t, err)
		s.waitForQueries(t, 0)
		wantStatus(t, finish(reader), codes.DeadlineExceeded, flag)
	}
}

func TestWhatASessionHoldsIsBounded(t *testing.T) {
	c := connect(t, start(t).address)
	var statements []*flightsql.PreparedStatement
	var infos []*flight.FlightInfo
	for range maxHeld {
		statement, err := c.Prepare(t.Context(), "SELECT 1")
		must(t, err)
		info, err := statement.Execute(t.Context())
		must(t, err)
		statements, infos = append(statements, statement), append(infos, info)
	}
	_, err := c.Prepare(t.Context(), "SELECT 1")
	wantStatus(t, err, codes.ResourceExhausted, "256 prepared statements")
	for _, statement := range statements {
		must(t, statement.Close(t.Context()))
	}
	c.wantRows(t, "SELECT 2", "2")
	_, err = c.fetcher(t.Context())(infos[0], nil)
	wantStatus(t, err, codes.NotFound, "left too long")
	_, err = c.fetcher(t.Context())(infos[1], nil)
	must(t, err)

	long := "SELECT 1 --" + strings.Repeat("x", 3_500_000)
	for range 4 {
		_, err = c.Prepare(t.Context(), long)
		must(t, err)
	}
	_, err = c.Prepare(t.Context(), long)
	wantStatus(t, err, codes.ResourceExhausted, "16 MiB")
}

func TestCancelling(t *testing.T) {
	s := start(t)
	c := connect(t, s.address)
	cancel := func(c client, info *flight.FlightInfo) (flight.CancelStatus, error) {
		result, err := c.CancelFlightInfo(t.Context(), &flight.CancelFlightInfoRequest{Info: info})
		return result.GetStatus(), err
	}
	info, reader, err := c.begin(t.Context(), endlessRows)
	must(t, err)
	_, err = cancel(connect(t, s.address), info)
	wantStatus(t, err, codes.NotFound, "another connection")
	if outcome, err := cancel(c, info); outcome != flight.CancelStatusCancelling {
		t.Errorf("got %v, %v", outcome, err)
	}
	s.waitForQueries(t, 0)
	wantStatus(t, finish(reader), codes.Canceled, "the query was cancelled")

	info, err = c.Execute(t.Context(), endlessWork)
	must(t, err)
	if outcome, err := cancel(c, info); outcome != flight.CancelStatusCancelled {
		t.Errorf("got %v, %v", outcome, err)
	}
	_, err = c.fetcher(t.Context())(info, nil)
	wantStatus(t, err, codes.NotFound, "cancelled")

	// Closing a client that is in a call is a race in arrow-go, so its socket is closed instead.
	leaver, socket, err := dialFaulty(s.address)
	must(t, err)
	defer leaver.Close()
	var call sync.WaitGroup
	defer call.Wait()
	call.Go(func() { _, _ = leaver.ExecuteUpdate(t.Context(), "CREATE TABLE k AS "+endlessWork) })
	s.waitForQueries(t, 1)
	must(t, socket.Close())
	s.waitForQueries(t, 0)
}

func TestADrainThatRunsOutOfTime(t *testing.T) {
	s := start(t, "--drain-timeout", "100ms")
	_, _, err := connect(t, s.address).begin(t.Context(), endlessRows) // whose client never reads again
	must(t, err)
	busy := connect(t, s.address)
	ended := make(chan error)
	go func() {
		_, err := busy.ExecuteUpdate(t.Context(), endlessWork)
		ended <- err
	}()
	s.waitForQueries(t, 2)
	s.stop()
	wantStatus(t, <-ended, codes.Unavailable, "shutting down")
	s.waitForQueries(t, 0)
}
