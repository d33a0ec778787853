package budget

import (
	"container/list"
	"context"
	"sync"
)

// loans is the memory that one statement lends to its sources, for what they keep between
// reads. It is recalled, oldest first, when any query needs it, and when the statement ends.
type loans struct {
	account *Budget
	mu      sync.Mutex
	open    list.List // of *loan
}

type loan struct {
	bytes  int64
	recall func()
	repay  func()
}

type loansKey struct{}

// WithLoans returns a context whose loans are charged to memory, until end is called.
func WithLoans(ctx context.Context, memory *Budget) (_ context.Context, end func()) {
	l := &loans{account: memory.Child()}
	dismiss := memory.Enlist(l)
	return context.WithValue(ctx, loansKey{}, l), func() {
		dismiss()
		l.Shed(memory.total)
	}
}

// Borrow takes n bytes from the context's statement, or fails in a name. The loan ends
// when repay is first called, or else after recall has been. Outside a statement it costs nothing.
func Borrow(ctx context.Context, n int64, who string, recall func()) (repay func(), err error) {
	l, ok := ctx.Value(loansKey{}).(*loans)
	if !ok {
		return func() {}, nil
	}
	if err := l.account.Reserve(n, who); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	lent := &loan{bytes: n, recall: recall}
	element := l.open.PushBack(lent)
	lent.repay = sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open.Remove(element)
		l.account.Release(n)
	})
	return lent.repay, nil
}

// Shed implements Cache.
func (l *loans) Shed(n int64) (some bool) {
	for lent := l.oldest(); lent != nil && n > 0; lent = l.oldest() {
		lent.recall()
		lent.repay()
		n, some = n-lent.bytes, true
	}
	return some
}

func (l *loans) oldest() *loan {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open.Len() == 0 {
		return nil
	}
	return l.open.Front().Value.(*loan)
}
