package main

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

const (
	testdata = "../../testdata"
	// endlessRows never ends, and endlessWork never gives a row.
	endlessRows = "SELECT a.range, b.range FROM range(1000000000) a, range(1000) b"
	endlessWork = "SELECT sum(sin(a.range + b.range)) FROM range(1000000000) a, range(1000) b"
)

// testServer is a server on a free port of loopback.
type testServer struct {
	*server
	address string
	logged  *lockedBuffer
	// stop drains the server, and returns when it has stopped.
	stop func()
}

type lockedBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.String()
}

// configure serves the golden suite's tables.
func configure(t *testing.T, token string, flags ...string) *config {
	t.Helper()
	args := []string{"--listen", "127.0.0.1:0", "--drain-timeout", "0s"}
	for name, source := range golden.Sources(testdata, "zarr3") {
		args = append(args, "--table", name+"="+source)
	}
	c, err := parseFlags(append(args, flags...), token)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func start(t *testing.T, flags ...string) *testServer {
	t.Helper()
	return startWith(t, configure(t, "", flags...), nil)
}

// startWith keeps the log, unless it is given a handler.
func startWith(t *testing.T, c *config, handler slog.Handler) *testServer {
	t.Helper()
	engine, logged := ravel.New(c.engine), new(lockedBuffer)
	t.Cleanup(func() { _ = engine.Close() })
	must(t, c.registerTables(t.Context(), engine))
	if handler == nil {
		handler = slog.NewJSONHandler(logged, nil)
	}
	s, err := newServer(engine, c, slog.New(handler))
	must(t, err)
	return listen(t, s, logged)
}

func listen(t *testing.T, s *server, logged *lockedBuffer) *testServer {
	t.Helper()
	listener, err := net.ListenTCP("tcp", s.config.address)
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.serve(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return &testServer{s, listener.Addr().String(), logged, stop}
}

func (s *testServer) openSessions() int {
	s.sessions.mutex.Lock()
	defer s.sessions.mutex.Unlock()
	return s.sessions.open
}

// client is one connection.
type client struct{ *flightsql.Client }

func dial(address string, options ...grpc.DialOption) (client, error) {
	// A fixed window keeps gRPC from taking in megabytes for a client that reads nothing.
	defaults := []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(1 << 16), grpc.WithNoProxy()}
	c, err := flightsql.NewClient(address, nil, nil, append(defaults, options...)...)
	return client{c}, err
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

// dialFaulty returns a client with its socket, for the test to break.
func dialFaulty(address string) (client, *faultyConn, error) {
	socket, err := net.Dial("tcp", address)
	if err != nil {
		return client{}, nil, err
	}
	conn := &faultyConn{Conn: socket}
	c, err := dial(address, grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return conn, nil }))
	return c, conn, err
}

func connect(t *testing.T, address string, options ...grpc.DialOption) client {
	t.Helper()
	c, err := dial(address, options...)
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// query returns rows as the golden suite writes them, with semicolons between them.
func (c client) query(ctx context.Context, sql string) (string, error) {
	return c.fetcher(ctx)(c.Execute(ctx, sql))
}

// fetcher returns a function that reads the rows of any call that gives a FlightInfo.
func (c client) fetcher(ctx context.Context) func(*flight.FlightInfo, error) (string, error) {
	return func(info *flight.FlightInfo, err error) (string, error) {
		if err != nil {
			return "", err
		}
		reader, err := c.DoGet(ctx, info.Endpoint[0].Ticket)
		if err != nil {
			return "", err
		}
		defer reader.Release()
		rows, err := golden.Rows(reader)
		return strings.Join(rows, "; "), err
	}
}

// begin reads the first record of a query, and no more.
func (c client) begin(ctx context.Context, sql string) (*flight.FlightInfo, *flight.Reader, error) {
	info, err := c.Execute(ctx, sql)
	if err != nil {
		return nil, nil, err
	}
	reader, err := c.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		return nil, nil, err
	}
	reader.Next()
	return info, reader, reader.Err()
}

// finish drops the rest of a result, and returns how it ended.
func finish(reader *flight.Reader) error {
	defer reader.Release()
	for reader.Next() {
	}
	return reader.Err()
}

func (c client) wantRows(t *testing.T, sql, want string) {
	t.Helper()
	if got, err := c.query(t.Context(), sql); err != nil || got != want {
		t.Errorf("%s\n got %q, %v\nwant %q", sql, got, err, want)
	}
}

func (c client) wantFailure(t *testing.T, sql string, code codes.Code, words string) {
	t.Helper()
	if _, err := c.query(t.Context(), sql); !isStatus(err, code, words) {
		t.Errorf("%s\n got %v\nwant %v with %q", shorten(sql, 200), err, code, words)
	}
}

func isStatus(err error, code codes.Code, words string) bool {
	return err != nil && status.Code(err) == code && strings.Contains(err.Error(), words)
}

func wantStatus(t *testing.T, err error, code codes.Code, words string) {
	t.Helper()
	if !isStatus(err, code, words) {
		t.Errorf("got %v, want %v with %q", err, code, words)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitFor(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func fixture(name string) string {
	path, _ := filepath.Abs(filepath.Join(testdata, "fixtures", name))
	return path
}
