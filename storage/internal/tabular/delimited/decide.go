package delimited

import (
	"fmt"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// verdict is a column's type, and how its values are read.
type verdict struct {
	part.Column
	reading  readings // just one, or none for text
	naIsNull bool     // in text
}

// habits is what a table shows of its writer's conventions, for the columns that leave them open.
type habits struct {
	delimiter byte
	proven    readings // the decimal marks and date orders that some column can only be read by
}

func (e *evidence) isTyped() bool { return e.typed > 0 && e.words == 0 && e.viable != 0 }

func (h *habits) learn(e *evidence) {
	if e.isTyped() && !e.viable.several() {
		h.proven |= e.viable & (e.marked | anyOrder)
	}
}

// decide settles a column. One that stays ambiguous fails only the queries that read it.
func decide(name string, e *evidence, h habits, o *Options) (*verdict, error) {
	v := &verdict{Column: part.Column{Name: name, Stored: "text"}}
	kind := e.kind
	switch {
	case kind == types.String:
	case kind != types.Null && e.misfit.found():
		return nil, fault.New(fault.ErrValue, "%s is not a %s, which the option types asks for; if it stands for a missing value, name it in the option null",
			e.misfit.about(name), types.Of(kind))
	case kind != types.Null:
		v.choose(e, h)
	case e.typed == 0 && e.words == 0 && e.na.found():
		kind, v.reading = types.Float64, decimalPoint
	case e.isTyped():
		v.choose(e, h)
		kind = v.infer(e, h, o)
	default:
		kind = types.String
		if e.typed > e.words && e.words < enoughWords && e.traits&code == 0 {
			v.warn("%s does not fit the other values, so the column is text; the options null, decimal, date_order and types change that", e.misfit.about(name))
		}
	}
	v.Type = types.Of(kind)
	if kind == types.String {
		v.readAsText(e, o)
	} else if v.Type.IsInstant() && e.traits&shortYear != 0 {
		v.warn("column %q has years of two digits, which are read as %d to %d", name, firstShortYear, firstShortYear+99)
	}
	return v, nil
}

func (v *verdict) warn(format string, args ...any) {
	v.Warnings = append(v.Warnings, fmt.Sprintf(format, args...))
}

// choose picks one of the viable readings.
func (v *verdict) choose(e *evidence, h habits) {
	options := e.viable
	if options.several() && e.ambiguous.found() {
		options = h.narrow(e)
	}
	v.reading = options & -options
	if !options.several() || !e.ambiguous.found() {
		return
	}
	cause := "can have a decimal mark or a thousands separator; set the option decimal to '.' or ','"
	if options&anyOrder != 0 {
		cause = "can have the day or the month first; set the option date_order to dmy or mdy"
	}
	if options&yearFirst != 0 {
		cause = "can have its day, month and year in several orders; set the option date_order to dmy, mdy or ymd"
	}
	v.Unsupported = fault.New(fault.ErrQuery, "%s is ambiguous: it %s", e.ambiguous.about(v.Name), cause)
}

// narrow returns those of an ambiguous column's readings that the rest of the table leaves.
func (h habits) narrow(e *evidence) readings {
	proven := e.viable & h.proven
	// 1.234 is an ordinary fraction, except where decimal commas are at home.
	plainFraction := e.viable == anyDecimal && e.marked == decimalPoint && h.delimiter != ';'
	switch {
	case plainFraction && proven != decimalComma:
		return decimalPoint
	case plainFraction && h.delimiter == ',':
		return e.viable
	case proven != 0:
		return proven
	case e.viable&dayFirst != 0 && e.traits&(undotted|shortYear) == 0:
		return dayFirst // as 01.02.2020 is, wherever it is written so
	default:
		return e.viable
	}
}

// infer returns the narrowest type that loses nothing of the values.
func (v *verdict) infer(e *evidence, h habits, o *Options) types.Kind {
	fractional := e.fractional&v.reading != 0
	unasked := v.reading == decimalComma && o.decimal == 0 && h.delimiter != ';'
	switch {
	case v.reading == boolean:
		return types.Bool
	case v.reading&anyOrder != 0 && e.traits&timed != 0:
		return types.Timestamp
	case v.reading&anyOrder != 0:
		return types.Date
	case e.traits&code != 0, !fractional && e.traits&beyondBigint != 0, fractional && e.traits&beyondDouble != 0:
		return types.String
	case unasked && (h.proven&decimalComma == 0 || h.proven&decimalPoint != 0 && h.delimiter == ','):
		// Network addresses and short lists look like this too.
		v.warn("%s is read as text; if it is a number with a decimal comma, give the column a type in the option types", e.telling.about(v.Name))
		return types.String
	case fractional:
		return types.Float64
	default:
		return types.Int64
	}
}

// readAsText keeps NA as a word, which it can be, unless it is the only thing without quotes, as in R.
func (v *verdict) readAsText(e *evidence, o *Options) {
	v.reading, v.Unsupported = 0, nil
	if !e.na.found() || o.nulls != nil || e.kind == types.String {
		return
	}
	if v.naIsNull = e.isTyped() || e.traits&bareWord == 0 && !e.quotedNA; !v.naIsNull {
		v.warn("%s is read as text; if it stands for a missing value, name it in the option null", e.na.about(v.Name))
	}
}
