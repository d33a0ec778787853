package main

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ravelsql/ravel"
)

// A session holds at most so many prepared statements, with so much text and values. The same goes for its tickets.
const (
	maxHeld      = 256
	maxHeldBytes = 16 << 20
)

// prepared is kept as text: each run is planned afresh anyway, and a tree takes many times the memory.
type prepared struct {
	request
	params []ravel.Param
}

// preparedStatements are a session's. Handles are random, so that one from a lost connection matches nothing.
type preparedStatements struct {
	mutex    sync.Mutex
	byHandle map[string]prepared
}

func (p *preparedStatements) get(handle []byte) (prepared, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	statement, found := p.byHandle[string(handle)]
	if !found {
		return statement, status.Error(codes.NotFound, "the prepared statement was closed, or belongs to another connection; prepare it again")
	}
	return statement, nil
}

func (p *preparedStatements) put(handle []byte, statement prepared) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	count, bytes := 1, statement.bytes()
	for otherHandle, other := range p.byHandle {
		if otherHandle != string(handle) {
			count, bytes = count+1, bytes+other.bytes()
		}
	}
	if count > maxHeld || bytes > maxHeldBytes {
		return status.Errorf(codes.ResourceExhausted, "a session holds at most %d prepared statements, of %d MiB with their values; close some", maxHeld, maxHeldBytes>>20)
	}
	if p.byHandle == nil {
		p.byHandle = map[string]prepared{}
	}
	p.byHandle[string(handle)] = statement
	return nil
}

func (p *preparedStatements) remove(handle []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.byHandle, string(handle))
}

// unknownColumns stands for columns that turn on a value. Given none at all, JDBC would run the query as an update.
var unknownColumns = arrow.NewSchema([]arrow.Field{{Name: "unknown", Type: arrow.Null, Nullable: true}}, nil)

func (s *server) CreatePreparedStatement(ctx context.Context, create flightsql.ActionCreatePreparedStatementRequest) (created flightsql.ActionCreatePreparedStatementResult, err error) {
	r := request{sql: create.GetQuery()}
	statement, err := s.check(ctx, r)
	if err != nil {
		return created, err
	}
	if created.ParameterSchema, err = parameterSchema(statement.Params()); err != nil {
		return created, err
	}
	if created.DatasetSchema = schemaOf(statement); created.DatasetSchema == nil {
		created.DatasetSchema = unknownColumns
	}
	created.Handle, created.IsUpdate = []byte(rand.Text()), new(!statement.ReadOnly())
	return created, sessionOf(ctx).prepared.put(created.Handle, prepared{r, statement.Params()})
}

func (s *server) ClosePreparedStatement(ctx context.Context, closing flightsql.ActionClosePreparedStatementRequest) error {
	sessionOf(ctx).prepared.remove(closing.GetPreparedStatementHandle())
	return nil
}

func (s *server) DoPutPreparedStatementQuery(ctx context.Context, query flightsql.PreparedStatementQuery, values flight.MessageReader, _ flight.MetadataWriter) ([]byte, error) {
	handle := query.GetPreparedStatementHandle()
	statement, err := sessionOf(ctx).prepared.get(handle)
	if err != nil {
		return nil, err
	}
	if statement.bindings, err = readBindings(values, statement.params); err != nil {
		return nil, err
	}
	return handle, sessionOf(ctx).prepared.put(handle, statement)
}

func (s *server) DoPutPreparedStatementUpdate(ctx context.Context, update flightsql.PreparedStatementUpdate, values flight.MessageReader) (int64, error) {
	statement, err := sessionOf(ctx).prepared.get(update.GetPreparedStatementHandle())
	if err != nil {
		return 0, err
	}
	if statement.bindings, err = readBindings(values, statement.params); err != nil {
		return 0, err
	}
	if isEmptyBatch := len(statement.bindings.rows) == 0 && len(statement.params) > 0 && values.Schema().NumFields() > 0; isEmptyBatch {
		return 0, nil
	}
	return s.update(ctx, statement.request)
}

func (s *server) GetFlightInfoPreparedStatement(ctx context.Context, query flightsql.PreparedStatementQuery, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	statement, err := sessionOf(ctx).prepared.get(query.GetPreparedStatementHandle())
	if err != nil {
		return nil, err
	}
	return s.execute(ctx, statement.request, descriptor)
}

func (s *server) GetSchemaPreparedStatement(ctx context.Context, query flightsql.PreparedStatementQuery, _ *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	statement, err := sessionOf(ctx).prepared.get(query.GetPreparedStatementHandle())
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, statement.request)
}
