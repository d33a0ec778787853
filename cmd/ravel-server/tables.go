package main

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// The types of table, in JDBC's words.
const (
	tableType = "TABLE"
	viewType  = "VIEW"
)

// listed is a table as a tool shows it. Tools write schema.name into their queries, so each
// name is listed without a schema, and only a dataset of several tables is a schema as well.
type listed struct{ schema, name, kind string }

// listTables returns what a session can read, in order of schema and name.
func listTables(ctx context.Context, s *session) ([]listed, error) {
	named, err := textRows(ctx, s, "SELECT table_name, table_type FROM information_schema.tables")
	if err != nil {
		return nil, err
	}
	shown, err := textRows(ctx, s, "SHOW TABLES")
	if err != nil {
		return nil, err
	}
	var tables []listed
	parts := map[string][]listed{}
	for _, row := range named {
		kind := tableType
		if row[1] == viewType {
			kind = viewType
		}
		tables, parts[row[0]] = append(tables, listed{name: row[0], kind: kind}), nil
	}
	for _, row := range shown {
		if dataset, table, ok := splitName(row[0], parts); ok {
			parts[dataset] = append(parts[dataset], listed{dataset, table, tableType})
		}
	}
	for _, ofDataset := range parts {
		if len(ofDataset) > 1 {
			tables = append(tables, ofDataset...)
		}
	}
	slices.SortFunc(tables, func(a, b listed) int { return cmp.Or(cmp.Compare(a.schema, b.schema), cmp.Compare(a.name, b.name)) })
	return tables, nil
}

// splitName takes dataset.table apart after the longest name that is known, since either may have dots of its own.
func splitName(full string, known map[string][]listed) (dataset, table string, ok bool) {
	for end := len(full); end > 0; end = strings.LastIndexByte(full[:end], '.') {
		if _, isKnown := known[full[:end]]; isKnown {
			table, ok = strings.CutPrefix(full[end:], ".")
			return full[:end], table, ok
		}
	}
	return "", "", false
}

// columns returns none for a table that cannot be read, which should not hide the others.
func (t listed) columns(ctx context.Context, s *session) *arrow.Schema {
	name := quoted(t.name)
	if t.schema != "" {
		name = quoted(t.schema) + "." + name
	}
	statement, err := s.Prepare(ctx, "SELECT * FROM "+name)
	if err != nil {
		return noColumns
	}
	return statement.Schema()
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func textRows(ctx context.Context, s *session, sql string) (rows [][]string, err error) {
	result, err := s.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	for result.Next() {
		record := result.RecordBatch()
		for i := range int(record.NumRows()) {
			var row []string
			for _, column := range record.Columns() {
				row = append(row, strings.Clone(column.ValueStr(i)))
			}
			rows = append(rows, row)
		}
	}
	return rows, result.Err()
}

var likeToken = regexp.MustCompile(`(?s)\\?.`)

// like compiles a pattern of % and _, in which a backslash escapes. Nil matches everything.
func like(pattern *string) (*regexp.Regexp, error) {
	if pattern == nil {
		return regexp.Compile("")
	}
	return regexp.Compile("(?s)^" + likeToken.ReplaceAllStringFunc(*pattern, func(token string) string {
		switch token {
		case "%":
			return ".*"
		case "_":
			return "."
		default:
			return regexp.QuoteMeta(cmp.Or(strings.TrimPrefix(token, `\`), token))
		}
	}) + "$")
}
