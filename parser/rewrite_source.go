package parser

import (
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

func isReader(function string) bool {
	switch function {
	case "read", "read_csv", "read_csv_auto", "read_parquet", "parquet_scan", "read_arrow", "read_zarr", "read_netcdf":
		return true
	}
	return false
}

// tableName rewrites a dotted name, 'source' or read(sources, option = value, …).
// What it writes are children of the node being carried.
func (r *rewriter) tableName() *ast.TableName {
	table := new(ast.TableName)
	r.tableNameInto(table)
	return table
}

func (r *rewriter) tableNameInto(table *ast.TableName) {
	t := r.peek()
	table.Pos = t.pos()
	switch {
	case t.Kind == lex.Param:
		r.reject("a parameter as a source, outside read(…),")
	case t.Kind == lex.String:
		table.Source = r.source()
	case isReader(t.Key) && r.accept(t.Key, "("):
		if first, after := r.peek().Kind, r.ahead(1).Key; (first == lex.String || first == lex.Quoted) && (after == "," || after == ")") {
			table.Source = r.source()
		} else {
			r.child(&table.Sources)
		}
		for r.accept(",") && !r.sees(")") {
			r.readerOption(table)
		}
		r.expect(")")
	default:
		table.Parts = r.qualified(r.name())
	}
}

func (c *cursor) source() string {
	if t := c.peek(); t.Text == "" {
		c.fail(malformed(t.pos(), "the source is empty"))
	}
	return c.next().Text
}

// readerOption reads an option, whose value may also be a parameter or a variable.
func (r *rewriter) readerOption(table *ast.TableName) {
	if value := r.ahead(2); value.Kind != lex.Param && value.Key != "getvariable" {
		table.Options = append(table.Options, r.option())
		return
	}
	at := len(table.Options)
	table.Options = append(table.Options, ast.Option{Pos: r.peek().pos(), Name: strings.ToLower(r.label())})
	r.require(r.acceptAny("=", ":=", "=>"))
	r.clause(func(value ast.Node) { table.Options[at].Computed = value.(ast.Expr) }, r.expression)
}

// option reads a name and then nothing, a value or a list of values, with or without an equals sign.
// A struct is a list of values of the form "key: value".
func (c *cursor) option() ast.Option {
	option := ast.Option{Pos: c.peek().pos(), Name: strings.ToLower(c.label())}
	value := func() { option.Values = append(option.Values, c.optionValue()) }
	switch assigned := c.acceptAny("=", ":=", "=>"); {
	case c.accept("("):
		c.each(value)
		c.expect(")")
	case c.accept("["):
		c.each(value)
		c.expect("]")
	case c.accept("{"):
		c.each(func() {
			key := c.optionValue()
			c.expect(":")
			option.Values = append(option.Values, key+": "+c.optionValue())
		})
		c.expect("}")
	case assigned || !c.seesAny(",", ")"):
		value()
	}
	return option
}

func (c *cursor) optionValue() string {
	switch t := c.peek(); {
	case c.accept("-"):
		return "-" + c.take(c.peek().Kind == lex.Number).Text
	case c.acceptAny("true", "false"):
		return t.Key
	case t.Kind == lex.Param:
		c.reject("a parameter as the value of an option")
	}
	return c.take(c.peek().Kind != lex.Symbol && c.peek().Kind != lex.End).Text
}
