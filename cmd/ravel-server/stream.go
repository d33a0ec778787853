package main

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// maxRecordBytes is well under the 4 MB that gRPC's clients take by default.
const maxRecordBytes = 1 << 20

// DoGetStatement runs the query in a goroutine of its own, which can end it while gRPC is stuck sending to a stalled client.
func (s *server) DoGetStatement(ctx context.Context, query flightsql.StatementQueryTicket) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	handle, tickets := string(query.GetStatementHandle()), &sessionOf(ctx).tickets
	if schema := emptyResults[handle]; schema != nil {
		return noRows(schema)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	claimed, found := tickets.claim(handle, cancel)
	if !found {
		cancel(nil)
		return nil, nil, errNoTicket
	}
	chunks := make(chan flight.StreamChunk)
	go func() {
		defer close(chunks)
		defer cancel(nil)
		out := outlet{chunks: chunks, patience: s.config.stallTimeout, report: newReport(claimed.sql)}
		err := s.bounded(ctx, func(ctx context.Context) error { return out.run(ctx, claimed) })
		tickets.finish(handle)
		s.logQuery(ctx, out.report, err)
		if err != nil {
			chunks <- flight.StreamChunk{Err: err} // arrow-go drains the channel, however the call ends
		}
	}()
	return claimed.schema, chunks, nil
}

func noRows(schema *arrow.Schema) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	chunks := make(chan flight.StreamChunk)
	close(chunks)
	return schema, chunks, nil
}

// outlet hands a query's rows to gRPC, as fast as the client takes them.
type outlet struct {
	chunks   chan<- flight.StreamChunk
	patience time.Duration
	report   *report
}

func (o outlet) run(ctx context.Context, t ticket) error {
	result, err := sessionOf(ctx).Query(ctx, t.sql, t.bindings.runs()[0]...)
	if err != nil {
		return err
	}
	defer result.Release()
	defer func() { o.report.warnings = result.Warnings() }()
	if !result.Schema().Equal(t.schema) {
		return status.Error(codes.Aborted, "the query's columns have changed since its ticket was given; run it again")
	}
	for result.Next() {
		if err := o.send(ctx, result.RecordBatch(), 0, result.RecordBatch().NumRows()); err != nil {
			return err
		}
	}
	return result.Err()
}

// send halves a range of rows until it is small enough.
func (o outlet) send(ctx context.Context, record arrow.RecordBatch, start, end int64) error {
	if middle := (start + end) / 2; middle > start && bytesOf(record, start, end) > maxRecordBytes {
		if err := o.send(ctx, record, start, middle); err != nil {
			return err
		}
		return o.send(ctx, record, middle, end)
	}
	part := record.NewSlice(start, end)
	select {
	case o.chunks <- flight.StreamChunk{Data: part}:
		o.report.rows += end - start
		return nil
	case <-ctx.Done():
		part.Release()
		return ctx.Err()
	case <-time.After(o.patience):
		part.Release()
		return status.Errorf(codes.DeadlineExceeded, "the client read nothing of the result for %v (--stall-timeout)", o.patience)
	}
}

func bytesOf(record arrow.RecordBatch, start, end int64) (bytes int64) {
	for _, column := range record.Columns() {
		if extension, ok := column.(array.ExtensionArray); ok {
			column = extension.Storage()
		}
		if fixed, ok := column.DataType().(arrow.FixedWidthDataType); ok {
			bytes += (end - start) * int64(fixed.BitWidth()) / 8
		} else if varying, ok := column.(interface{ ValueOffsets() []int32 }); ok {
			offsets := varying.ValueOffsets()
			bytes += (end-start)*int64(arrow.Int32SizeBytes) + int64(offsets[end]-offsets[start])
		}
	}
	return bytes
}
