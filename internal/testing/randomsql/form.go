package randomsql

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/data/calendar"
)

// form is how a variable is stored.
type form int

const (
	formInt8 form = iota
	formInt16
	formInt32
	formInt64
	formUint8
	formUint16
	formUint32
	formUint64
	formFloat32
	formFloat64
	formPacked // int16, in quarters
	formBool
	formText
	formTime     // hours since 2020-03-01
	formDuration // hours
	formPosition // a dimension without a coordinate
)

// fill marks the missing cells of integers. No value is stored as it.
const fill = 101

// element is a stored type, under each format's name for it.
type element struct {
	zarr2, zarr3 string
	netcdf       int
	slice        func([]float64) any
}

func (f form) element() element {
	switch f {
	case formPacked:
		return formInt16.element()
	case formBool:
		return formInt8.element()
	case formText:
		return element{"|O", "string", 2, func(values []float64) any { return each(values, word) }}
	case formTime, formDuration:
		return formInt64.element()
	}
	return []element{
		{"|i1", "int8", 1, sliceOf[int8]}, {"<i2", "int16", 3, sliceOf[int16]},
		{"<i4", "int32", 4, sliceOf[int32]}, {"<i8", "int64", 10, sliceOf[int64]},
		{"|u1", "uint8", 7, sliceOf[uint8]}, {"<u2", "uint16", 8, sliceOf[uint16]},
		{"<u4", "uint32", 9, sliceOf[uint32]}, {"<u8", "uint64", 11, sliceOf[uint64]},
		{"<f4", "float32", 5, sliceOf[float32]}, {"<f8", "float64", 6, sliceOf[float64]},
	}[f]
}

func sliceOf[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](values []float64) any {
	return each(values, func(value float64) T { return T(value) })
}

func (f form) isFloat() bool      { return f == formFloat32 || f == formFloat64 }
func (f form) canBeMissing() bool { return f != formBool && f != formText && f != formPosition }

// stored returns values as the slice that a file holds.
func (f form) stored(values []float64) any {
	return f.element().slice(each(values, func(value float64) float64 {
		switch {
		case math.IsNaN(value) && !f.isFloat():
			return fill
		case f == formPacked:
			return 4 * value
		default:
			return value
		}
	}))
}

// attrs returns what tells a reader how to decode a variable: text, or a float64.
func (g *grid) attrs(v *variable) map[string]any {
	attrs := map[string]any{}
	if !v.form.isFloat() && slices.ContainsFunc(v.values, math.IsNaN) {
		attrs["_FillValue"] = float64(fill)
	}
	switch v.form {
	case formPacked:
		attrs["scale_factor"] = 0.25
	case formBool:
		attrs["dtype"] = "bool"
	case formTime:
		if attrs["units"] = "hours since 2020-03-01"; g.calendar != calendar.Proleptic {
			attrs["calendar"] = g.calendar.String()
		}
	case formDuration:
		attrs["units"], attrs["dtype"] = "hours", "timedelta64[s]"
	}
	if auxiliary := where(g.variables, func(v *variable) bool { return v.auxiliary }); v.name == "v0" && len(auxiliary) > 0 {
		attrs["coordinates"] = strings.Join(each(auxiliary, func(v *variable) string { return v.name }), " ")
	}
	return attrs
}

// nth returns one of the values that a variable can have.
func (f form) nth(n int) float64 {
	switch value := float64(n); {
	case f <= formInt64:
		return value - 2
	case f.isFloat() || f == formPacked:
		return (value - 2) * 0.75
	case f == formBool:
		return float64(n % 2)
	case f == formTime:
		return value*value*6 - 48
	case f == formDuration:
		return value*6 - 6
	default:
		return value
	}
}

// emptyWord is the value whose word is "".
const emptyWord = 2

func word(value float64) string {
	words := []string{"north", "Nord", "", "a", "a much longer name", "ab", "a much longer note", "Kōbe", "o'er", "5%"}
	if n := int(value); n < len(words) {
		return words[n]
	}
	return fmt.Sprint("w", value)
}

func timeAt(hours float64) time.Time { return time.Date(2020, 3, 1, int(hours), 0, 0, 0, time.UTC) }

func (f form) kind() kind {
	switch f {
	case formFloat32, formFloat64, formPacked:
		return float
	case formBool:
		return boolean
	case formText:
		return text
	case formTime:
		return instant
	case formDuration:
		return duration
	default:
		return integer
	}
}

// literal returns a value as SQL.
func (f form) literal(value float64) string {
	if math.IsNaN(value) {
		return "NULL::" + f.kind().sqlType()
	}
	switch f.kind() {
	case float:
		return fmt.Sprintf("%.2fe0", value)
	case boolean:
		return fmt.Sprint(value != 0)
	case text:
		return "'" + strings.ReplaceAll(word(value), "'", "''") + "'"
	case instant:
		return timeAt(value).Format("TIMESTAMP '2006-01-02 15:04:05'")
	case duration:
		return fmt.Sprintf("INTERVAL '%.0f hours'", value)
	default:
		return fmt.Sprintf("%.0f", value)
	}
}

// SQL returns statements that make the world as plain tables, with every integer a BIGINT.
func (w *World) SQL() (statements []string) {
	for _, g := range slices.Concat(w.grids, w.tables) {
		columns := each(g.variables, func(v *variable) string {
			if v.form == formFloat32 {
				return v.name + " FLOAT"
			}
			return v.name + " " + v.form.kind().sqlType()
		})
		statements = append(statements, fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s)", g.name, list(columns)))
		var rows []string
		for cell := range g.cells(g.dims) {
			index := indexOf(cell, g.shape(g.dims))
			rows = append(rows, "("+list(each(g.variables, func(v *variable) string { return v.form.literal(g.at(v, g.dims, index)) }))+")")
		}
		if rows != nil {
			statements = append(statements, fmt.Sprintf("INSERT INTO %s VALUES %s", g.name, list(rows)))
		}
	}
	return statements
}

func list(items []string) string { return strings.Join(items, ", ") }
