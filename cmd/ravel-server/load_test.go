package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/ravelsql/ravel"
)

var loadTime = flag.Duration("load", 4*time.Second, "how long TestLoad runs")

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
	address string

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

// faultyConn can fall silent, as a machine does that has lost its power.
type faultyConn struct {
	net.Conn
	silent atomic.Bool
}

func (c *faultyConn) Write(p []byte) (int, error) {
	if c.silent.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

// misbehave connects, leaves a table, a prepared statement, a ticket and a large result open, and then does as its fault says.
func (l *load) misbehave(ctx context.Context, fault string, stall time.Duration) error {
	socket, err := net.Dial("tcp", l.address)
	if err != nil {
		return err
	}
	defer socket.Close()
	conn := &faultyConn{Conn: socket}
	c, err := dial(l.address, grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return conn, nil }))
	if err != nil {
		return err
	}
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
	want, words := codes.Unavailable, ""
	switch fault {
	case "stalled":
		want, words = codes.DeadlineExceeded, "--stall-timeout"
		// A busy server may not have been waiting for all of the first sleep.
		for records := 0; reader.Next(); records++ {
			if records%10 == 0 {
				time.Sleep(2 * stall)
			}
		}
	case "hung up":
		_ = socket.Close()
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

func liveMegabytes() float64 {
	runtime.GC()
	runtime.GC() // at which pools let go
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc+stats.StackInuse) / 1e6
}

// openFiles is 0 where the system does not tell.
func openFiles() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

// The clients share the server's process, so its memory and its goroutines include theirs.
func TestLoad(t *testing.T) {
	const honest, ofEachFault, stall, samples = 52, 4, time.Second, 12
	const slack = 8 // megabytes
	faults, spill := []string{"stalled", "hung up", "fell silent"}, t.TempDir()
	c := configure(t, "", "--table", "cube="+writeCube(t), "--stall-timeout", stall.String(), "--memory-limit", "1GB", "--temp-dir", spill)
	c.pingTimeout = 2 * time.Second
	s := startWith(t, c, slog.DiscardHandler)
	l := &load{address: s.address, outcomes: map[string]int{}}
	_, err := connect(t, s.address).ExecuteUpdate(t.Context(), "SELECT 1") // by which all that lasts has started
	must(t, err)
	goroutinesBefore, filesBefore, memoryBefore := runtime.NumGoroutine(), openFiles(), liveMegabytes()

	regulars := make([]client, honest)
	for id := range regulars {
		regulars[id] = connect(t, s.address)
		regulars[id].wantRows(t, fmt.Sprintf("CREATE TABLE mine AS FROM cube WHERE t = %d", id), "")
	}
	restingBefore := liveMegabytes()

	ctx, cancel := context.WithTimeout(t.Context(), *loadTime+time.Minute)
	defer cancel()
	end := time.Now().Add(*loadTime)
	going := func() bool { return time.Now().Before(end) && !t.Failed() }
	var clients sync.WaitGroup
	for id, c := range regulars {
		clients.Go(func() {
			if err := l.ask(ctx, c, id, going); err != nil {
				t.Error(err)
			}
		})
	}
	for _, fault := range slices.Repeat(faults, ofEachFault) {
		clients.Go(func() {
			for going() {
				if err := l.misbehave(ctx, fault, stall); err != nil {
					t.Error(err)
				}
			}
		})
	}
	var memory []float64
	for i := range samples {
		time.Sleep(time.Until(end) / time.Duration(samples-i+1))
		memory = append(memory, liveMegabytes())
	}
	clients.Wait()

	// Under load, memory swings with the large results that are open. At rest, it shows what sessions have gathered.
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
	if len(l.latencies) == 0 || len(l.outcomes) < len(faults) {
		t.Fatalf("there were %d answers, and the faults %v", len(l.latencies), l.outcomes)
	}
	memoryAfter := liveMegabytes()
	if restingAfter > restingBefore+slack || memoryAfter > memoryBefore+slack || slices.Max(memory) > float64(c.engine.MemoryLimit)/1e6 {
		t.Error("memory is not flat")
	}
	slices.Sort(l.latencies)
	t.Logf("%d right answers in %v: median %v, 99th percentile %v; faults: %v",
		len(l.latencies), *loadTime, l.latencies[len(l.latencies)/2], l.latencies[len(l.latencies)*99/100], l.outcomes)
	t.Logf("live MB: %.1f with no clients, %.1f at rest, %.0f under load, %.1f at rest, %.1f with no clients",
		memoryBefore, restingBefore, memory, restingAfter, memoryAfter)
}
