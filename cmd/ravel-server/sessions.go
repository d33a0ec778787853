package main

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/ravelsql/ravel"
)

// session is what one client has made.
type session struct {
	*ravel.Session
	number   int64
	prepared preparedStatements
	tickets  tickets
}

// sessions gives each connection a session, from its first accepted call until it closes.
// Cookies would not do: most clients drop them, and none says goodbye when it dies.
//
// It is a stats.Handler, which is how gRPC tells of connections.
type sessions struct {
	engine  *ravel.Engine
	options ravel.SessionOptions
	limit   int

	mutex sync.Mutex // guards each connection too
	open  int
	made  int64
}

type connection struct {
	session *session
	ended   bool
}

type (
	connectionKey struct{}
	sessionKey    struct{}
)

func connectionOf(ctx context.Context) *connection { return ctx.Value(connectionKey{}).(*connection) }

func sessionOf(ctx context.Context) *session { return ctx.Value(sessionKey{}).(*session) }

func clientOf(ctx context.Context) string {
	client, _ := peer.FromContext(ctx)
	return client.Addr.String()
}

// attach returns a call's context with its session, which it opens if need be.
func (s *sessions) attach(ctx context.Context) (context.Context, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	c := connectionOf(ctx)
	if c.ended {
		return nil, status.Error(codes.Canceled, "the connection has closed")
	}
	if c.session == nil {
		if s.open >= s.limit {
			return nil, status.Errorf(codes.ResourceExhausted, "the server has its limit of %d sessions (--max-sessions); close a connection, or try again later", s.limit)
		}
		s.open++
		s.made++
		c.session = &session{Session: s.engine.NewSession(s.options), number: s.made}
	}
	return context.WithValue(ctx, sessionKey{}, c.session), nil
}

// detach closes a connection's session. Unless the connection has ended, its next call opens another.
func (s *sessions) detach(c *connection, ended bool) {
	s.mutex.Lock()
	closing := c.session
	c.session, c.ended = nil, c.ended || ended
	if closing != nil {
		s.open--
	}
	s.mutex.Unlock()
	if closing != nil {
		_ = closing.Close() // which cannot fail
	}
}

func (*sessions) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, new(connection))
}

func (s *sessions) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, isEnd := event.(*stats.ConnEnd); isEnd {
		s.detach(connectionOf(ctx), true)
	}
}

func (*sessions) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

func (*sessions) HandleRPC(context.Context, stats.RPCStats) {}

func (s *server) CloseSession(ctx context.Context, _ *flight.CloseSessionRequest) (*flight.CloseSessionResult, error) {
	s.sessions.detach(connectionOf(ctx), false)
	return &flight.CloseSessionResult{Status: flight.CloseSessionResultClosed}, nil
}
