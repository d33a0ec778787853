package main

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/ravelsql/ravel"
)

const (
	maxRequestBytes       = 4 << 20
	maxCallsPerConnection = 64
	handshakeTimeout      = 10 * time.Second
	// farewell is the time in which a client can learn that a drain has stopped its query.
	farewell = time.Second
)

// server answers Flight SQL. BaseServer refuses, by name, the calls that it does not.
type server struct {
	flightsql.BaseServer
	config   *config
	log      *slog.Logger
	gate     *gate
	sessions *sessions
	// queries ends when a drain runs out of time.
	queries     context.Context
	stopQueries context.CancelFunc
}

func newServer(engine *ravel.Engine, c *config, log *slog.Logger) (*server, error) {
	s := &server{config: c, log: log, gate: newGate(c.maxRunning, c.maxWaiting)}
	s.sessions = &sessions{engine: engine, options: c.session, limit: c.maxSessions}
	s.queries, s.stopQueries = context.WithCancel(context.Background())
	s.Alloc = memory.DefaultAllocator
	for id, value := range capabilities(c) {
		if err := s.RegisterSqlInfo(id, value); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// serve answers clients until ctx ends, and then drains.
func (s *server) serve(ctx context.Context, listener net.Listener) error {
	defer s.stopQueries()
	rpc := grpc.NewServer(s.transportOptions()...)
	defer rpc.Stop()
	flight.RegisterFlightServiceServer(rpc, flightsql.NewFlightServerWithAllocator(s, boundedAllocator{s.Alloc}))
	s.log.Info("listening", "address", listener.Addr().String(), "tls", s.config.certificate != nil, "token", s.config.token != "")

	failure := make(chan error, 1)
	go func() { failure <- rpc.Serve(listener) }()
	select {
	case err := <-failure:
		return err
	case <-ctx.Done():
		s.drain(rpc)
		return nil
	}
}

func (s *server) drain(rpc *grpc.Server) {
	s.log.Info("draining", "queries", s.gate.count())
	stopQueries := time.AfterFunc(s.config.drainTimeout, s.stopQueries)
	defer stopQueries.Stop()
	hangUp := time.AfterFunc(s.config.drainTimeout+farewell, rpc.Stop)
	defer hangUp.Stop()
	rpc.GracefulStop()
	s.log.Info("stopped")
}

func (s *server) transportOptions() []grpc.ServerOption {
	c := s.config
	options := []grpc.ServerOption{
		grpc.StatsHandler(s.sessions),
		grpc.UnaryInterceptor(s.interceptUnary),
		grpc.StreamInterceptor(s.interceptStream),
		grpc.MaxRecvMsgSize(maxRequestBytes),
		grpc.MaxHeaderListSize(64 << 10),
		grpc.MaxConcurrentStreams(maxCallsPerConnection),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: c.idleTimeout, Time: c.pingTimeout, Timeout: c.pingTimeout}),
		// By default gRPC hangs up on a client that pings, which would cost it its session.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if c.certificate != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{*c.certificate}})))
	}
	return options
}

func (s *server) interceptUnary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (reply any, err error) {
	defer s.contain(&err)
	if ctx, err = s.receive(ctx); err != nil {
		return nil, err
	}
	return handle(ctx, request)
}

func (s *server) interceptStream(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
	defer s.contain(&err)
	ctx, err := s.receive(stream.Context())
	if err != nil {
		return err
	}
	return handle(service, streamWithContext{stream, ctx})
}

// receive checks a call's token, and returns a context that has its session.
func (s *server) receive(ctx context.Context) (_ context.Context, err error) {
	defer func() {
		if err != nil {
			s.log.Warn("refused", "client", clientOf(ctx), "status", status.Code(err).String(), "error", status.Convert(err).Message())
		}
	}()
	if err := authenticate(ctx, s.config.token); err != nil {
		return nil, err
	}
	return s.sessions.attach(ctx)
}

// contain keeps one call's panic from ending every session.
func (s *server) contain(err *error) {
	if cause := recover(); cause != nil {
		s.log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = status.Errorf(codes.Internal, "the call could not be handled: %v", cause)
	}
}

type streamWithContext struct {
	grpc.ServerStream
	ctx context.Context
}

func (s streamWithContext) Context() context.Context { return s.ctx }
