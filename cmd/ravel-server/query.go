package main

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
)

const maxLoggedSQL = 2000

var errShuttingDown = status.Error(codes.Unavailable, "the server is shutting down")

// bounded does work for a client when its turn comes, within a query's time and memory. Its error is a status.
// All that a call asks of the engine passes through here, since even planning can read data.
func (s *server) bounded(ctx context.Context, work func(context.Context) error) (err error) {
	defer s.contain(&err)
	ctx, cancel := context.WithCancelCause(ravel.WithMemoryLimit(ctx, s.config.queryMemory))
	defer cancel(nil)
	unhook := context.AfterFunc(s.queries, func() { cancel(errShuttingDown) })
	defer unhook()
	deadline := time.AfterFunc(s.config.queryTimeout, func() {
		cancel(status.Errorf(codes.DeadlineExceeded, "the query took longer than the server's limit of %v (--query-timeout)", s.config.queryTimeout))
	})
	defer deadline.Stop()

	if err := s.gate.enter(ctx); err != nil {
		return statusOf(ctx, err)
	}
	defer s.gate.leave()
	return statusOf(ctx, work(ctx))
}

// report is a query's line in the log.
type report struct {
	sql      string
	began    time.Time
	rows     int64
	warnings []string
}

func newReport(sql string) *report { return &report{sql: sql, began: time.Now()} }

func (s *server) logQuery(ctx context.Context, r *report, err error) {
	sql := r.sql
	if strings.Contains(sql, "://") {
		sql = fault.HideSecrets(sql)
	}
	level, fields := slog.LevelInfo, []any{
		"session", sessionOf(ctx).number, "client", clientOf(ctx), "status", status.Code(err).String(),
		"rows", r.rows, "duration", time.Since(r.began).Round(time.Microsecond), "sql", shorten(sql, maxLoggedSQL),
	}
	if len(r.warnings) > 0 {
		fields = append(fields, "warnings", strings.Join(r.warnings, "; "))
	}
	if err != nil {
		message, _, _ := strings.Cut(status.Convert(err).Message(), "\n")
		level, fields = slog.LevelWarn, append(fields, "error", message)
	}
	s.log.Log(ctx, level, "query", fields...)
}
