package shell

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/output/rowfile"
	"github.com/ravelsql/ravel/parser"
)

// catalog asks the engine, in SQL, which names there are.
type catalog struct {
	engine  *ravel.Engine
	answers map[string][][]string // by statement
}

// forget drops the answers, which a statement or a command may be about to change.
func (c *catalog) forget() { c.answers = nil }

// ask returns a statement's rows as text. They serve only as hints, so a failure gives none.
func (c *catalog) ask(ctx context.Context, sql string) [][]string {
	if rows, ok := c.answers[sql]; ok {
		return rows
	}
	result, err := c.engine.Query(ctx, sql)
	if err != nil {
		return nil
	}
	defer result.Release()
	var rows [][]string
	for result.Next() {
		record := result.RecordBatch()
		for i := range int(record.NumRows()) {
			row := make([]string, record.NumCols())
			for j, column := range record.Columns() {
				if !rowfile.IsNull(column, i) {
					row[j] = strings.Clone(column.ValueStr(i)) // the record's memory is reused
				}
			}
			rows = append(rows, row)
		}
	}
	if c.answers == nil {
		c.answers = map[string][][]string{}
	}
	c.answers[sql] = rows
	return rows
}

// tableInfo is a row of SHOW TABLES.
type tableInfo struct{ name, shape, variables, format string }

func (c *catalog) tables(ctx context.Context) (tables []tableInfo) {
	for _, row := range c.ask(ctx, "SHOW TABLES") {
		tables = append(tables, tableInfo{row[0], row[1], row[2], row[3]})
	}
	return tables
}

func (t tableInfo) summary() string {
	const mostVariables = 3
	text, variables := t.name, strings.Split(t.variables, ", ")
	if t.shape != "" {
		text += " (" + t.shape + ")"
	}
	if more := len(variables) - mostVariables; more > 1 {
		return fmt.Sprintf("%s: %s and %d more", text, strings.Join(variables[:mostVariables], ", "), more)
	}
	if t.variables == "" {
		return text + ": " + t.format
	}
	return text + ": " + t.variables
}

// sources returns the names of the datasets and the views.
func (c *catalog) sources(ctx context.Context) (names []string) {
	for _, t := range c.tables(ctx) {
		name, _, _ := strings.Cut(t.name, ".")
		names = append(names, name)
	}
	return slices.Compact(names)
}

// columns returns the column names of a table, given as it is written in SQL.
func (c *catalog) columns(ctx context.Context, table string) (names []string) {
	for _, row := range c.ask(ctx, "DESCRIBE "+table) {
		names = append(names, row[0])
	}
	return names
}

// quoteName puts a name in double quotes if SQL needs them.
func quoteName(name string) string {
	if name != "" && strings.TrimFunc(name, isNamePart) == "" && !unicode.IsDigit(rune(name[0])) {
		// Which words are reserved is the parser's business.
		if _, err := parser.Statements("SELECT " + name + " FROM " + name); err == nil {
			return name
		}
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
