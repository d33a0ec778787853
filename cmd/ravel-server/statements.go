package main

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ravelsql/ravel"
)

// request is a statement and the values of its parameters.
type request struct {
	sql      string
	bindings bindings
}

func (r request) bytes() int { return len(r.sql) + r.bindings.bytes }

// noColumns is the schema of a statement that changes something. By it, JDBC tells an update from a query.
var noColumns = arrow.NewSchema(nil, nil)

func (s *server) GetFlightInfoStatement(ctx context.Context, query flightsql.StatementQuery, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.execute(ctx, request{sql: query.GetQuery()}, descriptor)
}

func (s *server) GetSchemaStatement(ctx context.Context, query flightsql.StatementQuery, _ *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	return s.describe(ctx, request{sql: query.GetQuery()})
}

func (s *server) DoPutCommandStatementUpdate(ctx context.Context, update flightsql.StatementUpdate) (int64, error) {
	return s.update(ctx, request{sql: update.GetQuery()})
}

// check plans a statement for its first row of values, if any. A failure ends the query, and so is logged.
func (s *server) check(ctx context.Context, r request) (statement *ravel.Statement, err error) {
	report := newReport(r.sql)
	err = s.bounded(ctx, func(ctx context.Context) (err error) {
		statement, err = sessionOf(ctx).Prepare(ctx, r.sql, r.bindings.runs()[0]...)
		return err
	})
	if err != nil {
		s.logQuery(ctx, report, err)
	}
	return statement, err
}

// schemaOf returns nil if the columns turn on a parameter that has no value.
func schemaOf(statement *ravel.Statement) *arrow.Schema {
	if !statement.ReadOnly() {
		return noColumns
	}
	return statement.Schema()
}

func (s *server) describe(ctx context.Context, r request) (*flight.SchemaResult, error) {
	statement, err := s.check(ctx, r)
	if err != nil {
		return nil, err
	}
	schema := schemaOf(statement)
	if schema == nil {
		return nil, status.Error(codes.FailedPrecondition, "the columns turn on a parameter; bind its value, or give its type, as in $1::DOUBLE")
	}
	return &flight.SchemaResult{Schema: flight.SerializeSchema(schema, s.Alloc)}, nil
}

// execute gives a query a ticket, with which it will run. A change is made at once,
// since clients go on to their next statement without fetching the rows of one.
func (s *server) execute(ctx context.Context, r request, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	statement, err := s.check(ctx, r)
	if err != nil {
		return nil, err
	}
	handle := changeMade
	if statement.ReadOnly() {
		handle, err = s.issueTicket(ctx, r, statement)
	} else {
		_, err = s.update(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	return s.statementInfo(descriptor, schemaOf(statement), handle)
}

func (s *server) emptyInfo(descriptor *flight.FlightDescriptor, handle string) (*flight.FlightInfo, error) {
	return s.statementInfo(descriptor, emptyResults[handle], handle)
}

// statementInfo gives a ticket that leads to DoGetStatement.
func (s *server) statementInfo(descriptor *flight.FlightDescriptor, schema *arrow.Schema, handle string) (*flight.FlightInfo, error) {
	ticket, err := flightsql.CreateStatementQueryTicket([]byte(handle))
	if err != nil {
		return nil, err
	}
	return s.flightInfo(descriptor, schema, ticket), nil
}

func (s *server) issueTicket(ctx context.Context, r request, statement *ravel.Statement) (handle string, err error) {
	switch rows := len(r.bindings.rows); {
	case rows > 1:
		err = status.Errorf(codes.Unimplemented, "a query takes one row of parameters, not %d; run it once for each", rows)
	case rows == 0 && len(statement.Params()) > 0:
		err = status.Errorf(codes.InvalidArgument, "parameter %s has no value; prepare the statement, and bind one", nameOf(statement.Params()[0]))
	default:
		return sessionOf(ctx).tickets.issue(r, statement.Schema()), nil
	}
	s.logQuery(ctx, newReport(r.sql), err)
	return "", err
}

func (s *server) flightInfo(descriptor *flight.FlightDescriptor, schema *arrow.Schema, ticket []byte) *flight.FlightInfo {
	return &flight.FlightInfo{
		FlightDescriptor: descriptor,
		Schema:           flight.SerializeSchema(schema, s.Alloc),
		Endpoint:         []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: ticket}}},
		TotalRecords:     -1,
		TotalBytes:       -1,
	}
}

// update runs a statement to its end for each row of values, and returns how many rows it wrote.
func (s *server) update(ctx context.Context, r request) (int64, error) {
	report := newReport(r.sql)
	err := s.bounded(ctx, func(ctx context.Context) error {
		runs := r.bindings.runs()
		statement, err := sessionOf(ctx).Prepare(ctx, r.sql, runs[0]...)
		for i := 0; i < len(runs) && err == nil; i++ {
			err = runToEnd(ctx, statement, runs[i], report)
		}
		return err
	})
	s.logQuery(ctx, report, err)
	return report.rows, err
}

func runToEnd(ctx context.Context, statement *ravel.Statement, args []any, report *report) error {
	result, err := statement.Query(ctx, args...)
	if err != nil {
		return err
	}
	defer result.Release()
	for result.Next() {
	}
	report.rows += result.RowsAffected()
	report.warnings = result.Warnings()
	return result.Err()
}
