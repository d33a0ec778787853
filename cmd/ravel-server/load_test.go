package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/ravelsql/ravel"
)

var loadTime = flag.Duration("load", 0, "how long TestLoad runs at least")

// stall is the server's patience with a client that reads nothing.
const stall = 3 * time.Second

// The cube's cell at (t, y, x) is 10000t + 100y + x, so each sum has a closed form.
const side = 100

func writeCube(t *testing.T) string {
	engine, path := ravel.New(ravel.Options{}), filepath.Join(t.TempDir(), "cube.zarr")
	defer engine.Close()
	options := ravel.ExportOptions{Dims: []string{"t", "y", "x"}, Chunks: map[string]int{"t": 5}}
	_, err := engine.Export(t.Context(), path, options, "SELECT t, y, x, 10000 * t + 100 * y + x AS v FROM range($1) a(t), range($1) b(y), range($1) c(x)", side)
	must(t, err)
	return path
}

// load is the clients of TestLoad, and what they have done.
type load struct {
	address string // for the faulty

	mutex     sync.Mutex
	latencies []time.Duration
	outcomes  map[string]int
}

// ask checks answers about the cube and about the client's own table, whose name all the others use too.
func (l *load) ask(ctx context.Context, c client, id int, going func() bool) error {
	const sumOfSide = side * (side - 1) / 2
	for going() {
		n := rand.IntN(side)
		queries := []struct {
			sql  string
			want int
		}{
			{fmt.Sprintf("SELECT sum(v) FROM cube WHERE t = %d", n), side*side*10000*n + side*101*sumOfSide},
			{fmt.Sprintf("SELECT sum(v) FROM cube WHERE y = %d", n), side*side*100*n + side*10001*sumOfSide},
			{fmt.Sprintf("SELECT max(v) FROM mine WHERE x = %d", n), 10000*id + 100*(side-1) + n},
			{fmt.Sprintf("SELECT max(a.v - b.v) FROM cube a JOIN mine b USING (y, x) WHERE a.t = %d", n), 10000 * (n - id)},
		}
		query, began := queries[rand.IntN(len(queries))], time.Now()
		if got, err := c.query(ctx, query.sql); got != fmt.Sprint(query.want) || err != nil {
			return fmt.Errorf("%s gave %q and %w, not %d", query.sql, got, err, query.want)
		}
		l.mutex.Lock()
		l.latencies = append(l.latencies, time.Since(began))
		l.mutex.Unlock()
	}
	return nil
}

// wasTooSlow reports whether a client stalled or missed a ping, as it can without meaning to on a busy machine.
func wasTooSlow(err error) bool {
	return isStatus(err, codes.DeadlineExceeded, "--stall-timeout") || isStatus(err, codes.Unavailable, "")
}

// misbehave connects, leaves a table, a prepared statement, a ticket and a large result open, and calls opened.
// Once weighed is closed, it does as its fault says.
func (l *load) misbehave(ctx context.Context, fault string, opened func(), weighed <-chan struct{}) error {
	defer opened()
	c, conn, err := dialFaulty(l.address)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer c.Close()
	if _, err := c.ExecuteUpdate(ctx, "CREATE TABLE mine AS FROM cube WHERE t < 3"); err != nil {
		return err
	}
	statement, err := c.Prepare(ctx, "FROM mine")
	if err == nil {
		_, err = statement.Execute(ctx)
	}
	if err != nil {
		return err
	}
	_, reader, err := c.begin(ctx, "FROM cube, range(1000)")
	if err != nil {
		return err
	}
	opened()
	for dawdling := true; dawdling; {
		select {
		case <-weighed:
			dawdling = false
		case <-time.After(stall / 20):
			if !reader.Next() {
				return fmt.Errorf("a large result ended with %w", finish(reader))
			}
		}
	}
	want, words := codes.Unavailable, ""
	switch fault {
	case "stalled":
		want, words = codes.DeadlineExceeded, "--stall-timeout"
		// A busy server may not have been waiting for all of the first sleep.
		for records := 0; reader.Next(); records++ {
			if records%10 == 0 {
				time.Sleep(stall * 3 / 2)
			}
		}
	case "hung up":
		_ = conn.Close()
	case "fell silent": // until the server's ping goes unanswered
		conn.silent.Store(true)
	}
	if err := finish(reader); !isStatus(err, want, words) {
		return fmt.Errorf("a client that %s got %w, not %v", fault, err, want)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.outcomes[fault]++
	return nil
}

// wave has a client misbehave for each fault. It returns the live megabytes just before, and whether all their results were then open.
func (l *load) wave(ctx context.Context, t *testing.T, faults []string) (megabytes float64, allOpen bool) {
	var opening, clients sync.WaitGroup
	var cutShort atomic.Bool
	weighed := make(chan struct{})
	for _, fault := range faults {
		opening.Add(1)
		clients.Go(func() {
			if err := l.misbehave(ctx, fault, sync.OnceFunc(opening.Done), weighed); wasTooSlow(err) {
				cutShort.Store(true)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
	opening.Wait()
	megabytes = median([]float64{liveMegabytes(), liveMegabytes(), liveMegabytes()})
	close(weighed)
	clients.Wait()
	return megabytes, !cutShort.Load()
}

// impatientPort is another way into a server, on which silence is soon noticed. On a busy machine it would drop honest clients too.
func impatientPort(t *testing.T, s *testServer) (address string) {
	c := *s.config
	c.pingTimeout = 2 * time.Second
	twin, err := newServer(s.sessions.engine, &c, s.log)
	must(t, err)
	twin.gate, twin.sessions = s.gate, s.sessions
	return listen(t, twin, nil).address
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// liveMegabytes leaves out what is allocated during its collection, all of which survives, garbage or not.
func liveMegabytes() float64 {
	var before, after runtime.MemStats
	runtime.GC() // pools let go at the second
	runtime.ReadMemStats(&before)
	runtime.GC()
	runtime.ReadMemStats(&after)
	return (float64(after.HeapAlloc+after.StackInuse) - float64(after.TotalAlloc-before.TotalAlloc)) / 1e6
}

// openFiles is 0 where the system does not tell.
func openFiles() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

// The clients share the server's process, so its memory and its goroutines include theirs.
func TestLoad(t *testing.T) {
	const honest, ofEachFault = 52, 4
	// In megabytes. A large result would hold about 50 if its unread records did not keep to the memory limit.
	const slackAtRest, slackUnderLoad, mostForEachResult = 8, 64, 25
	faults, spill := []string{"stalled", "hung up", "fell silent"}, t.TempDir()
	c := configure(t, "", "--table", "cube="+writeCube(t), "--stall-timeout", stall.String(),
		"--threads", "2", "--memory-limit", "1GB", "--temp-dir", spill)
	s := startWith(t, c, slog.DiscardHandler)
	l := &load{address: impatientPort(t, s), outcomes: map[string]int{}}
	_, err := connect(t, s.address).ExecuteUpdate(t.Context(), "SELECT 1") // by which all that lasts has started
	must(t, err)
	goroutinesBefore, filesBefore, memoryBefore := runtime.NumGoroutine(), openFiles(), liveMegabytes()

	regulars := make([]client, honest)
	for id := range regulars {
		regulars[id] = connect(t, s.address)
		regulars[id].wantRows(t, fmt.Sprintf("CREATE TABLE mine AS FROM cube WHERE t = %d", id), "")
	}
	restingBefore := liveMegabytes()

	ctx, cancel := context.WithTimeout(t.Context(), *loadTime+5*time.Minute)
	defer cancel()
	began := time.Now()
	var over atomic.Bool
	going := func() bool { return !over.Load() && !t.Failed() }
	var clients sync.WaitGroup
	for id, c := range regulars {
		clients.Go(func() {
			if err := l.ask(ctx, c, id, going); err != nil {
				t.Error(err)
			}
		})
	}
	var memory []float64
	for going() && (len(memory) < 2 || time.Since(began) < *loadTime) {
		if megabytes, allOpen := l.wave(ctx, t, slices.Repeat(faults, ofEachFault)); allOpen {
			memory = append(memory, megabytes)
		}
	}
	over.Store(true)
	clients.Wait()
	took := time.Since(began).Round(time.Second)

	waitFor(t, "the faulty clients' sessions to end", func() bool { return s.openSessions() == 1+honest && s.gate.count() == 0 })
	restingAfter := liveMegabytes()
	for _, c := range regulars {
		must(t, c.Close())
	}
	waitFor(t, "sessions to end", func() bool { return s.openSessions() == 1 })
	waitFor(t, "goroutines to end", func() bool { return runtime.NumGoroutine() <= goroutinesBefore })
	waitFor(t, "files and sockets to close", func() bool { return openFiles() <= filesBefore })
	if left, _ := os.ReadDir(spill); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
	if t.Failed() || len(l.latencies) == 0 || len(l.outcomes) < len(faults) {
		t.Fatalf("there were %d answers, and the faults %v", len(l.latencies), l.outcomes)
	}
	memoryAfter := liveMegabytes()
	if restingAfter > restingBefore+slackAtRest || memoryAfter > memoryBefore+slackAtRest {
		t.Error("memory at rest has grown")
	}
	third := max(1, len(memory)/3)
	if early, late := median(memory[:third]), median(memory[len(memory)-third:]); late > early+slackUnderLoad {
		t.Errorf("memory under load has grown from %.0f to %.0f MB", early, late)
	}
	if bound := restingBefore + float64(ofEachFault*len(faults)*mostForEachResult); slices.Max(memory) > bound {
		t.Errorf("memory under load has passed %.0f MB", bound)
	}
	slices.Sort(l.latencies)
	t.Logf("%d right answers in %v: median %v, 99th percentile %v; faults: %v",
		len(l.latencies), took, l.latencies[len(l.latencies)/2], l.latencies[len(l.latencies)*99/100], l.outcomes)
	t.Logf("live MB: %.1f with no clients, %.1f at rest, %.0f under load, %.1f at rest, %.1f with no clients",
		memoryBefore, restingBefore, memory, restingAfter, memoryAfter)
}
