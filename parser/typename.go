package parser

import (
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

const (
	float32Precision   = 24 // in bits, as in FLOAT(24)
	timestampPrecision = 6  // in digits, as in TIMESTAMP(6)
)

// kindNamed returns the kind that DuckDB means by a type's name in lower case, or types.Null.
func kindNamed(name string) types.Kind {
	switch name {
	case "boolean", "bool", "logical":
		return types.Bool
	case "tinyint", "int1":
		return types.Int8
	case "smallint", "int2", "int16", "short":
		return types.Int16
	case "integer", "int", "int4", "int32", "signed":
		return types.Int32
	case "bigint", "int8", "int64", "long":
		return types.Int64
	case "utinyint", "uint8":
		return types.Uint8
	case "usmallint", "uint16":
		return types.Uint16
	case "uinteger", "uint32":
		return types.Uint32
	case "ubigint", "uint64":
		return types.Uint64
	case "float", "real", "float4":
		return types.Float32
	case "double", "float8":
		return types.Float64
	case "varchar", "text", "string", "char", "character", "bpchar", "nvarchar":
		return types.String
	case "timestamp", "datetime", "timestamp_us":
		return types.Timestamp
	case "date":
		return types.Date
	case "interval":
		return types.Duration
	case "geometry":
		return types.Geometry
	}
	return types.Null
}

// seesTypedLiteral reports whether a literal such as DATE '2020-01-01' comes next.
func (c *cursor) seesTypedLiteral() bool {
	return c.peek().isName() && c.ahead(1).Kind == lex.String ||
		c.sees("timestamp", "with", "time") || c.sees("timestamp", "without", "time")
}

func (c *cursor) typeName() ast.Type {
	if c.acceptAny("decimal", "numeric", "dec") {
		return c.decimal()
	}
	return ast.Type{Kind: c.kindName()}
}

// decimal reads the optional (precision [, scale]) of DECIMAL.
func (c *cursor) decimal() ast.Type {
	const mostDigits = 38
	t := ast.Type{Kind: types.Float64, Precision: 18, Scale: 3}
	digits := func(least, most int) int {
		n, err := strconv.Atoi(c.peek().Text)
		if at := c.take(c.peek().Kind == lex.Number); err != nil || n < least || n > most {
			c.fail(malformed(at.pos(), "this DECIMAL can have from %d to %d digits here", least, most))
		}
		return n
	}
	if c.accept("(") {
		if t.Precision, t.Scale = digits(1, mostDigits), 0; c.accept(",") {
			t.Scale = digits(0, t.Precision)
		}
		c.expect(")")
	}
	return t
}

func (c *cursor) kindName() types.Kind {
	pos := c.peek().pos()
	name := strings.ToLower(c.name())
	kind := kindNamed(name)
	switch {
	case kind == types.Null:
		c.fail(unsupported(pos, "the type "+strings.ToUpper(name)))
	case name == "double":
		c.accept("precision")
	case name == "character" || name == "char":
		c.accept("varying")
	}
	if c.accept("(") {
		size, err := strconv.Atoi(c.take(c.peek().Kind == lex.Number).Text)
		switch {
		case err == nil && name == "float" && size > float32Precision:
			kind = types.Float64
		case err == nil && (name == "float" || kind == types.String || kind == types.Timestamp && size == timestampPrecision):
			// The size changes nothing: DuckDB does not cut strings to a length either.
		default:
			c.fail(unsupported(pos, "the type "+strings.ToUpper(name)+" with this precision"))
		}
		c.expect(")")
	}
	if kind == types.Timestamp {
		c.refuse("WITH TIME ZONE")
		c.accept("without", "time", "zone")
	}
	switch {
	case c.sees("["):
		c.reject("a list type")
	case kind == types.Duration && intervalUnit(c.peek().Key) != "":
		c.reject("a cast to INTERVAL with a unit")
	}
	return kind
}
