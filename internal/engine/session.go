package engine

import (
	"context"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// Rules are ravel.SessionOptions.
type Rules struct {
	ReadOnly, NoPaths bool
	TableBytes        int64
}

// Session is what statements run in. It is safe for concurrent use.
type Session struct {
	*Engine
	rules Rules
	names *names // that its statements see and change
	// quota is charged for all that it keeps. It is no part of the engine's memory, as it counts temporary files too.
	quota *budget.Budget
	life  context.Context
	end   context.CancelFunc
}

var errSessionClosed = fault.New(fault.ErrQuery, "the session is closed")

// NewSession returns a session whose names lie over the engine's.
func (e *Engine) NewSession(rules Rules) *Session {
	session := &Session{Engine: e, rules: rules, names: &names{under: e.names}, quota: budget.Unlimited()}
	if rules.TableBytes > 0 {
		session.quota = budget.New(rules.TableBytes)
		session.names.quota = session.quota.Child()
	}
	session.life, session.end = context.WithCancel(e.host.Life)
	e.sessions.Store(session, nil)
	return session
}

// Close cancels the statements of a session that NewSession made, and drops its names.
func (session *Session) Close() {
	session.end()
	session.names.close(errSessionClosed)
	session.sessions.Delete(session)
}

func (session *Session) checkOpen() error {
	switch {
	case session.host.Life.Err() != nil:
		return errClosed
	case session.life.Err() != nil:
		return errSessionClosed
	default:
		return nil
	}
}

// untilClosed returns a context that also ends with the session, or at leave.
func (session *Session) untilClosed(ctx context.Context) (_ context.Context, leave func()) {
	ctx, cancel := context.WithCancel(ctx)
	unhook := context.AfterFunc(session.life, cancel)
	return ctx, func() {
		unhook()
		cancel()
	}
}
