package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// row is one of a listing, by column. A column that it lacks is NULL.
type row map[string]any

// listing returns the answer to a catalog call.
func (s *server) listing(schema *arrow.Schema, rows []row) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	if len(rows) == 0 {
		return noRows(schema)
	}
	text, err := json.Marshal(rows)
	if err != nil {
		return nil, nil, err
	}
	record, _, err := array.RecordFromJSON(s.Alloc, schema, bytes.NewReader(text))
	if err != nil {
		return nil, nil, err
	}
	chunks := make(chan flight.StreamChunk, 1)
	chunks <- flight.StreamChunk{Data: record}
	close(chunks)
	return schema, chunks, nil
}

// listingInfo makes a catalog call's command its own ticket.
func (s *server) listingInfo(descriptor *flight.FlightDescriptor, schema *arrow.Schema) (*flight.FlightInfo, error) {
	return s.flightInfo(descriptor, schema, descriptor.Cmd), nil
}

// matchingTables returns the tables that pass a call's filters. No table is in a catalog.
func matchingTables(ctx context.Context, catalog, schemaPattern, namePattern *string) ([]listed, error) {
	if catalog != nil && *catalog != "" {
		return nil, nil
	}
	schemas, schemaErr := like(schemaPattern)
	names, nameErr := like(namePattern)
	if errors.Join(schemaErr, nameErr) != nil {
		return nil, status.Error(codes.InvalidArgument, "the pattern is too long")
	}
	tables, err := listTables(ctx, sessionOf(ctx))
	return slices.DeleteFunc(tables, func(t listed) bool { return !schemas.MatchString(t.schema) || !names.MatchString(t.name) }), err
}

func (s *server) GetFlightInfoSchemas(_ context.Context, _ flightsql.GetDBSchemas, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.listingInfo(descriptor, schema_ref.DBSchemas)
}

func (s *server) DoGetDBSchemas(ctx context.Context, filter flightsql.GetDBSchemas) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	var rows []row
	err := s.bounded(ctx, func(ctx context.Context) error {
		tables, err := matchingTables(ctx, filter.GetCatalog(), filter.GetDBSchemaFilterPattern(), nil)
		for _, t := range slices.CompactFunc(tables, func(a, b listed) bool { return a.schema == b.schema }) {
			rows = append(rows, row{"db_schema_name": t.schema})
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return s.listing(schema_ref.DBSchemas, rows)
}

func tablesSchema(filter flightsql.GetTables) *arrow.Schema {
	if filter.GetIncludeSchema() {
		return schema_ref.TablesWithIncludedSchema
	}
	return schema_ref.Tables
}

func (s *server) GetFlightInfoTables(_ context.Context, filter flightsql.GetTables, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.listingInfo(descriptor, tablesSchema(filter))
}

func (s *server) DoGetTables(ctx context.Context, filter flightsql.GetTables) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	var rows []row
	err := s.bounded(ctx, func(ctx context.Context) error {
		tables, err := matchingTables(ctx, filter.GetCatalog(), filter.GetDBSchemaFilterPattern(), filter.GetTableNameFilterPattern())
		if err != nil {
			return err
		}
		for _, t := range tables {
			if kinds := filter.GetTableTypes(); len(kinds) > 0 && !slices.Contains(kinds, t.kind) {
				continue
			}
			r := row{"db_schema_name": t.schema, "table_name": t.name, "table_type": t.kind}
			if filter.GetIncludeSchema() {
				r["table_schema"] = flight.SerializeSchema(t.columns(ctx, sessionOf(ctx)), s.Alloc)
			}
			rows = append(rows, r)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, nil, err
	}
	return s.listing(tablesSchema(filter), rows)
}

func (s *server) GetFlightInfoTableTypes(_ context.Context, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.listingInfo(descriptor, schema_ref.TableTypes)
}

func (s *server) DoGetTableTypes(context.Context) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	return s.listing(schema_ref.TableTypes, []row{{"table_type": tableType}, {"table_type": viewType}})
}

// There are no catalogs and no keys, but tools ask for them, and take a refusal for a failure.

func (s *server) GetFlightInfoCatalogs(_ context.Context, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.emptyInfo(descriptor, noCatalogs)
}

func (s *server) GetFlightInfoPrimaryKeys(_ context.Context, _ flightsql.TableRef, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.emptyInfo(descriptor, noPrimaryKeys)
}

func (s *server) GetFlightInfoImportedKeys(_ context.Context, _ flightsql.TableRef, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.emptyInfo(descriptor, noForeignKeys)
}

func (s *server) GetFlightInfoExportedKeys(_ context.Context, _ flightsql.TableRef, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.emptyInfo(descriptor, noForeignKeys)
}

func (s *server) GetFlightInfoCrossReference(_ context.Context, _ flightsql.CrossTableRef, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.emptyInfo(descriptor, noForeignKeys)
}
