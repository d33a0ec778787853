package main

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The handles of results that are known to have no rows, and so need nothing kept for them.
const (
	changeMade    = "done"
	noCatalogs    = "catalogs"
	noPrimaryKeys = "primary keys"
	noForeignKeys = "foreign keys"
)

var emptyResults = map[string]*arrow.Schema{
	changeMade:    noColumns,
	noCatalogs:    schema_ref.Catalogs,
	noPrimaryKeys: schema_ref.PrimaryKeys,
	noForeignKeys: schema_ref.ImportedExportedKeysAndCrossReference,
}

var (
	errCancelled = status.Error(codes.Canceled, "the query was cancelled")
	errNoTicket  = status.Error(codes.NotFound, "the ticket was used, cancelled or left too long, or belongs to another connection; run the query again")
)

// ticket is a query that has been checked, and that runs when it is fetched. Until then it holds nothing of the engine's.
type ticket struct {
	request
	handle string
	schema *arrow.Schema
}

// tickets are a session's.
type tickets struct {
	mutex   sync.Mutex
	issued  []ticket // the oldest first
	running map[string]context.CancelCauseFunc
}

// issue forgets the oldest tickets to make room, since Flight gives a client no way to return one.
func (t *tickets) issue(r request, schema *arrow.Schema) (handle string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	handle = rand.Text()
	first, bytes := len(t.issued), r.bytes()
	for first > 0 && len(t.issued)-first+1 < maxHeld && bytes+t.issued[first-1].bytes() <= maxHeldBytes {
		first--
		bytes += t.issued[first].bytes()
	}
	t.issued = append(slices.Delete(t.issued, 0, first), ticket{r, handle, schema})
	return handle
}

// claim uses a ticket up. Until finish, cancelling it calls cancel.
func (t *tickets) claim(handle string, cancel context.CancelCauseFunc) (ticket, bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	claimed, found := t.withdraw(handle)
	if found {
		if t.running == nil {
			t.running = map[string]context.CancelCauseFunc{}
		}
		t.running[handle] = cancel
	}
	return claimed, found
}

func (t *tickets) finish(handle string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	delete(t.running, handle)
}

func (t *tickets) cancel(handle string) (_ flight.CancelStatus, found bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if cancel := t.running[handle]; cancel != nil {
		cancel(errCancelled)
		return flight.CancelStatusCancelling, true
	}
	_, found = t.withdraw(handle)
	return flight.CancelStatusCancelled, found
}

// withdraw needs the mutex.
func (t *tickets) withdraw(handle string) (ticket, bool) {
	i := slices.IndexFunc(t.issued, func(issued ticket) bool { return issued.handle == handle })
	if i < 0 {
		return ticket{}, false
	}
	withdrawn := t.issued[i]
	t.issued = slices.Delete(t.issued, i, i+1)
	return withdrawn, true
}

func (s *server) CancelFlightInfo(ctx context.Context, cancel *flight.CancelFlightInfoRequest) (flight.CancelFlightInfoResult, error) {
	endpoints := cancel.GetInfo().GetEndpoint()
	if len(endpoints) != 1 || endpoints[0].GetTicket() == nil {
		return flight.CancelFlightInfoResult{}, status.Error(codes.InvalidArgument, "this is not a FlightInfo that the server gave")
	}
	query, err := flightsql.GetStatementQueryTicket(endpoints[0].GetTicket())
	if isCatalogCall := err != nil; isCatalogCall || emptyResults[string(query.GetStatementHandle())] != nil {
		return flight.CancelFlightInfoResult{Status: flight.CancelStatusNotCancellable}, nil
	}
	outcome, found := sessionOf(ctx).tickets.cancel(string(query.GetStatementHandle()))
	if !found {
		return flight.CancelFlightInfoResult{}, errNoTicket
	}
	return flight.CancelFlightInfoResult{Status: outcome}, nil
}
