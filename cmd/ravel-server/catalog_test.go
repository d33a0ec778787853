package main

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"github.com/ravelsql/ravel"
)

func TestCatalogCalls(t *testing.T) {
	c, err := parseFlags([]string{"--listen", "127.0.0.1:0", "--table", "stations=" + fixture("tables/stations.csv")}, "")
	must(t, err)
	s := startWith(t, c, nil)
	must(t, s.sessions.engine.RegisterGrid("a.b",
		ravel.Variable{Name: "p", Dims: []string{"x"}, Shape: []int{2}, Values: []float64{1, 2}},
		ravel.Variable{Name: "q", Dims: []string{"y"}, Shape: []int{1}, Values: []float64{3}}))
	client, ctx := connect(t, s.address), t.Context()
	for _, sql := range []string{"CREATE VIEW a AS SELECT 1", `CREATE VIEW "s_""n" AS FROM a`, "DROP VIEW a", "CREATE TABLE a (n INT)"} {
		client.wantRows(t, sql, "")
	}
	want := func(rows string) func(*flight.FlightInfo, error) {
		return func(info *flight.FlightInfo, err error) {
			t.Helper()
			got, err := client.fetcher(ctx)(info, err)
			if got = strings.NewReplacer("NULL | ", "", " | ", "/").Replace(got); got != rows || err != nil {
				t.Errorf("got %q, %v\nwant %q", got, err, rows)
			}
		}
	}
	type filter = flightsql.GetTablesOpts
	want(`/a/TABLE; /a.b/TABLE; /s_"n/VIEW; /stations/TABLE; a.b/x/TABLE; a.b/y/TABLE`)(client.GetTables(ctx, &filter{}))
	want(`/s_"n/VIEW; /stations/TABLE`)(client.GetTables(ctx, &filter{TableNameFilterPattern: new("s_%"), Catalog: new("")}))
	want(`/s_"n/VIEW`)(client.GetTables(ctx, &filter{TableNameFilterPattern: new(`s\_%`)}))
	want(`/s_"n/VIEW`)(client.GetTables(ctx, &filter{TableTypes: []string{"VIEW"}}))
	want(`/a/TABLE`)(client.GetTables(ctx, &filter{DbSchemaFilterPattern: new(""), TableNameFilterPattern: new("_")}))
	want("")(client.GetTables(ctx, &filter{TableNameFilterPattern: new("a..")}))
	want("")(client.GetTables(ctx, &filter{Catalog: new("other")}))
	want("; a.b")(client.GetDBSchemas(ctx, &flightsql.GetDBSchemasOpts{}))
	want("TABLE; VIEW")(client.GetTableTypes(ctx))
	// The names are Flight SQL's.
	wantNoRowsOf := func(column string) func(*flight.FlightInfo, error) {
		return func(info *flight.FlightInfo, err error) {
			t.Helper()
			must(t, err)
			reader, err := client.DoGet(ctx, info.Endpoint[0].Ticket)
			must(t, err)
			defer reader.Release()
			if !reader.Schema().HasField(column) || reader.Next() || reader.Err() != nil {
				t.Errorf("got %v and %v, want no rows of %s", reader.Schema(), reader.Err(), column)
			}
		}
	}
	table := flightsql.TableRef{Table: "a"}
	wantNoRowsOf("catalog_name")(client.GetCatalogs(ctx))
	wantNoRowsOf("key_name")(client.GetPrimaryKeys(ctx, table))
	wantNoRowsOf("fk_key_name")(client.GetImportedKeys(ctx, table))
	wantNoRowsOf("fk_key_name")(client.GetExportedKeys(ctx, table))
	wantNoRowsOf("fk_key_name")(client.GetCrossReference(ctx, table, table))
	want(`0/[0,"Ravel"]`)(client.GetSqlInfo(ctx, []flightsql.SqlInfo{9999, flightsql.SqlInfoFlightSqlServerName}))
	want("")(client.GetSqlInfo(ctx, []flightsql.SqlInfo{9999}))
	client.wantRows(t, `SELECT q FROM "a.b".y`, "3")

	types, err := client.fetcher(ctx)(client.GetXdbcTypeInfo(ctx, nil))
	must(t, err)
	for row := range strings.SplitSeq(types, "; ") {
		name, _, _ := strings.Cut(row, " | ")
		client.wantRows(t, "SELECT typeof(NULL::"+name+")", name)
	}
}
