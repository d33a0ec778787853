package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
)

func TestErrorsHaveTheirStatus(t *testing.T) {
	c := connect(t, start(t).address)
	c.wantFailure(t, "SELEC 1", codes.InvalidArgument, "line 1")
	c.wantFailure(t, "FROM nothing", codes.NotFound, `table "nothing" does not exist`)
	c.wantFailure(t, "SELECT nothing FROM air", codes.InvalidArgument, "nothing")
	c.wantFailure(t, "SELECT 1; SELECT 2", codes.InvalidArgument, "only one statement")
	c.wantFailure(t, "SELECT $1", codes.InvalidArgument, "$1 has no value")
	c.wantFailure(t, "DELETE FROM air", codes.Unimplemented, "DELETE")
	c.wantFailure(t, "SELECT (range * 1000)::INTEGER FROM range(3000000)", codes.InvalidArgument, "INTEGER") // after many rows
	c.wantFailure(t, "FROM "+strings.Repeat("é", 20_000), codes.NotFound, "é…")
	_, err := c.BeginTransaction(t.Context())
	wantStatus(t, err, codes.Unimplemented, "BeginTransaction")
	c.wantRows(t, "SELECT 1", "1")
}

func TestEachConnectionHasASession(t *testing.T) {
	s := start(t)
	a, b := connect(t, s.address), connect(t, s.address)
	_, err := a.Execute(t.Context(), "CREATE VIEW v AS SELECT 'a'") // which is not fetched
	must(t, err)
	b.wantFailure(t, "FROM v", codes.NotFound, `"v"`)
	b.wantRows(t, "CREATE TABLE v (n INT)", "")
	b.wantRows(t, "INSERT INTO v VALUES (1)", "")
	if rows, err := b.ExecuteUpdate(t.Context(), "INSERT INTO v VALUES (2), (3)"); rows != 2 || err != nil {
		t.Errorf("inserted %d rows: %v", rows, err)
	}
	a.wantRows(t, "FROM v", "a")
	b.wantRows(t, "FROM v", "1; 2; 3")
	a.wantFailure(t, "CREATE OR REPLACE VIEW air AS SELECT 1", codes.PermissionDenied, "shared")

	_, err = a.CloseSession(t.Context(), &flight.CloseSessionRequest{})
	must(t, err)
	a.wantFailure(t, "FROM v", codes.NotFound, `"v"`)

	readOnly := connect(t, start(t, "--read-only").address)
	readOnly.wantFailure(t, "CREATE VIEW v AS SELECT 1", codes.PermissionDenied, "read-only")
}

func TestClientsReachNoFile(t *testing.T) {
	c, folder := connect(t, start(t).address), t.TempDir()
	names := strings.NewReplacer("TABLE_FILE", fixture("tables/stations.csv"), "GRID_FILE", fixture("netcdf4/air.nc"),
		"SHAPE_FILE", fixture("tables/countries.geojson"), "NEW_FILE", filepath.Join(folder, "new"))
	for _, sql := range []string{
		"CREATE MACRO load(path) AS TABLE FROM read(path)", "CREATE MACRO peek() AS (SELECT count(*) FROM 'TABLE_FILE')", "SET VARIABLE path = 'TABLE_FILE'",
		"CREATE TABLE kept (n INT)",
	} {
		c.wantRows(t, names.Replace(sql), "")
	}
	for _, sql := range []string{
		"FROM 'TABLE_FILE'", "FROM 'file://TABLE_FILE'", "FROM 'TABLE_FILE*'", "FROM read('GRID_FILE')", "FROM read(['GRID_FILE', 'GRID_FILE'])",
		"FROM read_csv('TABLE_FILE')", "FROM read_parquet('TABLE_FILE')", "FROM read_zarr('GRID_FILE')", "FROM read_netcdf('GRID_FILE')",
		"FROM read(getvariable('path'))", "FROM load('TABLE_FILE')", "SELECT peek()",
		"DESCRIBE 'GRID_FILE'", "FROM (DESCRIBE 'GRID_FILE')", "SUMMARIZE 'TABLE_FILE'", "SHOW ATTRIBUTES FROM 'GRID_FILE'",
		"EXPLAIN FROM 'GRID_FILE'", "EXPLAIN ANALYZE FROM 'GRID_FILE'",
		"PIVOT 'TABLE_FILE' ON name USING count(*)", "UNPIVOT 'TABLE_FILE' ON lat, lon", "WITH w AS (FROM 'TABLE_FILE') FROM w",
		"FROM air WHERE lat IN (SELECT lat FROM 'TABLE_FILE')", "FROM air, 'SHAPE_FILE' WHERE st_contains(geometry, st_point(lon, lat))",
		"FROM regrid('GRID_FILE', air)", "FROM regrid(air, 'GRID_FILE')", "FROM interpolate(air, 'TABLE_FILE')",
		"CREATE VIEW v AS FROM 'TABLE_FILE'", "CREATE TABLE k AS FROM 'TABLE_FILE'", "INSERT INTO kept SELECT count(*) FROM 'TABLE_FILE'",
		"SET VARIABLE n = (SELECT count(*) FROM 'TABLE_FILE')",
		"COPY (SELECT 1) TO 'NEW_FILE.csv'", "COPY air TO 'NEW_FILE.zarr'", "COPY stations TO 'NEW_FILE' (FORMAT parquet, PARTITION_BY name)",
	} {
		c.wantFailure(t, names.Replace(sql), codes.PermissionDenied, "in this session")
		_, err := c.ExecuteUpdate(t.Context(), names.Replace(sql))
		wantStatus(t, err, codes.PermissionDenied, "in this session")
	}
	_, err := c.fetcher(t.Context())(bind(t, c, "FROM read($1)", column(t, "path", arrow.BinaryTypes.String, fmt.Sprintf("[%q]", fixture("tables/stations.csv")))).Execute(t.Context()))
	wantStatus(t, err, codes.PermissionDenied, "in this session")
	if written, _ := os.ReadDir(folder); len(written) > 0 {
		t.Errorf("wrote %v", written)
	}
}

type namedArray struct {
	name string
	arrow.Array
}

func column(t *testing.T, name string, kind arrow.DataType, values string) namedArray {
	t.Helper()
	built, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader(values))
	must(t, err)
	return namedArray{name, built}
}

func recordOf(columns ...namedArray) arrow.RecordBatch {
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, c := range columns {
		fields, arrays = append(fields, arrow.Field{Name: c.name, Type: c.DataType(), Nullable: true}), append(arrays, c.Array)
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(arrays[0].Len()))
}

func bind(t *testing.T, c client, sql string, columns ...namedArray) *flightsql.PreparedStatement {
	t.Helper()
	statement, err := c.Prepare(t.Context(), sql)
	must(t, err)
	statement.SetParameters(recordOf(columns...))
	return statement
}

func fieldsOf(schema *arrow.Schema) string {
	var fields []string
	for _, field := range schema.Fields() {
		fields = append(fields, fmt.Sprint(field.Name, " ", field.Type))
	}
	return strings.Join(fields, ", ")
}

func TestPreparedStatementsHaveSchemas(t *testing.T) {
	c := connect(t, start(t).address)
	for _, want := range []struct{ sql, columns, params string }{
		{"SELECT count(*) AS n FROM air WHERE lat > ? AND time < ?", "n int64", "$1 float64, $2 timestamp[ms]"},
		{"SELECT $value AS v", "unknown null", "$value utf8"},
		{"CREATE TABLE k AS SELECT $1::BIGINT", "", "$1 int64"},
	} {
		statement, err := c.Prepare(t.Context(), want.sql)
		must(t, err)
		if columns, params := fieldsOf(statement.DatasetSchema()), fieldsOf(statement.ParameterSchema()); columns != want.columns || params != want.params {
			t.Errorf("%s has the columns %q and the parameters %q", want.sql, columns, params)
		}
	}
	c.wantFailure(t, "FROM k", codes.NotFound, `"k"`)
	_, err := c.GetExecuteSchema(t.Context(), "SELECT $1")
	wantStatus(t, err, codes.FailedPrecondition, "turn on a parameter")
	_, err = c.Prepare(t.Context(), "SELECT $2")
	wantStatus(t, err, codes.InvalidArgument, "no $1")
}

func TestParametersOfEachType(t *testing.T) {
	c, types := connect(t, start(t).address), arrow.FixedWidthTypes
	for _, p := range []struct {
		kind        arrow.DataType
		value, want string
	}{
		{arrow.Null, "null", "NULL"},
		{types.Boolean, "true", "true"},
		{arrow.PrimitiveTypes.Int8, "-7", "-7"},
		{arrow.PrimitiveTypes.Int64, "null", "NULL"},
		{arrow.PrimitiveTypes.Uint64, "18446744073709551615", "18446744073709551615"},
		{arrow.PrimitiveTypes.Float32, "0.5", "0.5"},
		{arrow.PrimitiveTypes.Float64, "0.1", "0.1"},
		{&arrow.Decimal128Type{Precision: 5, Scale: 2}, `"-12.25"`, "-12.25"},
		{arrow.BinaryTypes.String, `"Kōbe"`, "Kōbe"},
		{arrow.BinaryTypes.LargeString, `"it's"`, "it's"},
		{arrow.BinaryTypes.Binary, `"YWI="`, "ab"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `"word"`, "word"},
		{&arrow.TimestampType{Unit: arrow.Millisecond}, `"2020-02-29T01:02:03.456"`, "2020-02-29 01:02:03.456"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "+02:00"}, "86400", "1970-01-02 00:00:00"},
		{types.Date32, `"1600-03-01"`, "1600-03-01 00:00:00"},
		{types.Duration_ms, "1500", "1.5s"},
		{arrow.DenseUnionOf([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, []arrow.UnionTypeCode{0}), "[0, 9]", "9"},
	} {
		got, err := c.fetcher(t.Context())(bind(t, c, "SELECT $1", column(t, "p", p.kind, "["+p.value+"]")).Execute(t.Context()))
		if got != p.want || err != nil {
			t.Errorf("%s %s came back as %q: %v", p.kind, p.value, got, err)
		}
	}
	_, err := bind(t, c, "SELECT $1", column(t, "p", types.Time32s, "[1]")).Execute(t.Context())
	wantStatus(t, err, codes.Unimplemented, "parameter $1: the Arrow type time32[s]")
}

func TestBindingParameters(t *testing.T) {
	c := connect(t, start(t).address)
	fetch := c.fetcher(t.Context())
	numbers := func(name, values string) namedArray { return column(t, name, arrow.PrimitiveTypes.Int64, values) }
	for want, statement := range map[string]*flightsql.PreparedStatement{
		"4":    bind(t, c, "SELECT $a - $b", numbers("b", "[1]"), numbers("a", "[5]")),
		"-4":   bind(t, c, "SELECT $a - $b", numbers("0", "[1]"), numbers("1", "[5]")),
		"2; 7": bind(t, c, "FROM range(9) WHERE range IN $1", column(t, "", arrow.ListOf(arrow.PrimitiveTypes.Int32), "[[7, 2]]")),
	} {
		if got, err := fetch(statement.Execute(t.Context())); got != want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}

	c.wantRows(t, "CREATE TABLE k (n INT)", "")
	for values, want := range map[string]int64{"[1, 2, 3]": 6, "[]": 0} {
		insert, err := c.Prepare(t.Context(), "INSERT INTO k VALUES ($1), (10 * $1)")
		must(t, err)
		batch := recordOf(numbers("", values))
		batches, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
		must(t, err)
		insert.SetRecordReader(batches)
		if rows, err := insert.ExecuteUpdate(t.Context()); rows != want || err != nil {
			t.Errorf("inserted %d rows of %s: %v", rows, values, err)
		}
	}
	c.wantRows(t, "SELECT sum(n) FROM k", "66")

	// A ticket keeps the values that it was given for.
	statement := bind(t, c, "SELECT $1", numbers("", "[1]"))
	first, err := statement.Execute(t.Context())
	must(t, err)
	statement.SetParameters(recordOf(numbers("", "[2]")))
	second, _ := fetch(statement.Execute(t.Context()))
	if got, err := fetch(first, nil); got != "1" || second != "2" {
		t.Errorf("got %q and %q: %v", got, second, err)
	}

	_, err = bind(t, c, "SELECT $1", numbers("", "[1, 2]")).Execute(t.Context())
	wantStatus(t, err, codes.Unimplemented, "one row of parameters, not 2")
	_, err = bind(t, c, "SELECT $1, $2", numbers("", "[1]")).Execute(t.Context())
	wantStatus(t, err, codes.InvalidArgument, "2 parameters, but was given 1")
	_, err = bind(t, c, "INSERT INTO k VALUES (?)", namedArray{"", array.NewNull(1 << 30)}).ExecuteUpdate(t.Context())
	wantStatus(t, err, codes.ResourceExhausted, "more than 16 MiB")
}

func TestBadUploadsFailOnlyTheirCall(t *testing.T) {
	c := connect(t, start(t).address)
	c.wantRows(t, "CREATE TABLE k (text VARCHAR)", "")
	stream, err := c.Client.Client.DoPut(t.Context())
	must(t, err)
	must(t, stream.Send(&flight.FlightData{})) // with no descriptor
	_, err = stream.Recv()
	wantStatus(t, err, codes.Internal, "could not be handled")

	statement, err := c.Prepare(t.Context(), "INSERT INTO k VALUES (?)")
	must(t, err)
	stream, err = c.Client.Client.DoPut(t.Context())
	must(t, err)
	large := recordOf(column(t, "", arrow.BinaryTypes.String, fmt.Sprintf(`["%s"]`, strings.Repeat("x", 17<<20))))
	writer := flight.NewRecordWriter(stream, ipc.WithSchema(large.Schema()), ipc.WithZstd())
	writer.SetFlightDescriptor(updateOf(t, statement))
	must(t, writer.Write(large))
	_, err = stream.Recv()
	wantStatus(t, err, codes.InvalidArgument, "over the limit of 16 MiB")
	c.wantRows(t, "SELECT count(*) FROM k", "0")
}

func updateOf(t *testing.T, statement *flightsql.PreparedStatement) *flight.FlightDescriptor {
	command, err := anypb.New(&pb.CommandPreparedStatementUpdate{PreparedStatementHandle: statement.Handle()})
	must(t, err)
	encoded, err := proto.Marshal(command)
	must(t, err)
	return &flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: encoded}
}

func TestATicketIsForOneFetchByItsOwner(t *testing.T) {
	s := start(t)
	owner, other := connect(t, s.address), connect(t, s.address)
	info, err := owner.Execute(t.Context(), "SELECT 1")
	_, err = other.fetcher(t.Context())(info, err)
	wantStatus(t, err, codes.NotFound, "another connection")
	_, err = owner.fetcher(t.Context())(info, nil)
	must(t, err)
	_, err = owner.fetcher(t.Context())(info, nil)
	wantStatus(t, err, codes.NotFound, "was used")

	owner.wantRows(t, "CREATE VIEW v AS SELECT 1 AS n", "")
	info, err = owner.Execute(t.Context(), "FROM v")
	owner.wantRows(t, "CREATE OR REPLACE VIEW v AS SELECT 'text' AS n", "")
	_, err = owner.fetcher(t.Context())(info, err)
	wantStatus(t, err, codes.Aborted, "columns have changed")
}

func TestWideResultsFitAClientsDefaultMessages(t *testing.T) {
	c := connect(t, start(t).address)
	// The long texts lie together, so parts of an average size would not do.
	got, err := c.query(t.Context(), "SELECT repeat('x', if(range < 8, 1000000, 1)) FROM range(50000)")
	if want := 8*1_000_000 + 49_992; strings.Count(got, "x") != want || err != nil {
		t.Errorf("got %d letters, want %d: %v", strings.Count(got, "x"), want, err)
	}
	_, reader, err := c.begin(t.Context(), "SELECT "+strings.Repeat("range, ", 100)+"1 FROM range(70000)")
	must(t, err)
	must(t, finish(reader))
}

func TestEachQueryIsOneLineOfTheLog(t *testing.T) {
	s := start(t)
	c := connect(t, s.address)
	c.wantRows(t, "FROM range(3)", "0; 1; 2")
	c.wantRows(t, "CREATE TABLE k (n INT)", "")
	c.wantFailure(t, "SELECT 'x://me:hunter2@there'\nFROM nothing", codes.NotFound, "")
	_, err := c.fetcher(t.Context())(bind(t, c, "INSERT INTO k VALUES (length(?))", column(t, "", arrow.BinaryTypes.String, `["hunter2"]`)).Execute(t.Context()))
	must(t, err)
	var got []string
	for line := range strings.Lines(s.logged.String()) {
		var entry struct {
			Msg, Status, SQL        string
			Session, Rows, Duration int64
		}
		must(t, json.Unmarshal([]byte(line), &entry))
		if entry.Msg == "query" && entry.Duration > 0 {
			got = append(got, fmt.Sprintf("%d %s %d %.6s", entry.Session, entry.Status, entry.Rows, entry.SQL))
		}
	}
	want := []string{"1 OK 3 FROM r", "1 OK 0 CREATE", "1 NotFound 0 SELECT", "1 OK 1 INSERT"}
	if !slices.Equal(got, want) || strings.Contains(s.logged.String(), "hunter2") {
		t.Errorf("logged\n%s", s.logged)
	}
}
