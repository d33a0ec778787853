package delimited

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/internal/data/types"
)

// Options settle what would otherwise be detected. The zero value detects everything.
type Options struct {
	delimiter byte
	header    *bool
	skip      *int
	encoding  text.Encoding
	decimal   readings
	dateOrder readings
	nulls     []string              // not nil once given
	types     map[string]types.Kind // by column; "" stands for all others
}

// Setters returns, by the name of each option, the function that parses its value.
func (o *Options) Setters() map[string]func(string) error {
	return map[string]func(string) error{
		"delimiter": o.setDelimiter, "header": o.setHeader, "skip": o.setSkip, "encoding": o.setEncoding,
		"decimal": o.setDecimal, "date_order": o.setDateOrder, "null": o.setNull, "types": o.setTypes,
	}
}

func (o *Options) setDelimiter(text string) error {
	switch strings.ToLower(text) {
	case "tab", `\t`:
		text = "\t"
	case "space":
		text = " "
	}
	if len(text) != 1 || strings.ContainsAny(text, "\"\r\n\x00") || text[0] >= 0x80 {
		return errors.New("it is one ASCII character, tab or space")
	}
	o.delimiter = text[0]
	return nil
}

func (o *Options) setHeader(text string) error {
	value, ok := parseBool(strings.TrimSpace(text), true)
	if !ok {
		return errors.New("it is true or false")
	}
	o.header = &value
	return nil
}

func (o *Options) setSkip(text string) error {
	lines, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || lines < 0 {
		return errors.New("it is a number of lines")
	}
	o.skip = &lines
	return nil
}

func (o *Options) setEncoding(name string) error {
	if o.encoding = text.Labelled(name); o.encoding == nil {
		return errors.New("it is a name such as utf-8, utf-16le, windows-1252 or shift_jis")
	}
	return nil
}

func (o *Options) setDecimal(text string) error {
	switch strings.ToLower(text) {
	case ".", "point":
		o.decimal = decimalPoint
	case ",", "comma":
		o.decimal = decimalComma
	default:
		return errors.New("it is '.' or ','")
	}
	return nil
}

func (o *Options) setDateOrder(text string) error {
	switch strings.ToLower(text) {
	case "dmy":
		o.dateOrder = dayFirst
	case "mdy":
		o.dateOrder = monthFirst
	case "ymd":
		o.dateOrder = yearFirst
	default:
		return errors.New("it is dmy, mdy or ymd")
	}
	return nil
}

// setNull takes a list with commas between its items, or with bars if an item has a comma.
func (o *Options) setNull(text string) error {
	separator := ","
	if strings.Contains(text, "|") {
		separator = "|"
	}
	for spelling := range strings.SplitSeq(text, separator) {
		o.nulls = append(o.nulls, strings.TrimSpace(spelling))
	}
	return nil
}

func (o *Options) setTypes(text string) error {
	o.types = map[string]types.Kind{}
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		at := strings.LastIndexAny(item, ":= ") + 1
		kind, ok := kindNamed(item[at:])
		if !ok {
			return fmt.Errorf("it is a list such as 'id: VARCHAR, depth: DOUBLE', and %q is not "+
				"VARCHAR, BIGINT, DOUBLE, BOOLEAN, DATE or TIMESTAMP", item[at:])
		}
		o.types[strings.Trim(item[:at], `:= "`)] = kind
	}
	return nil
}

func kindNamed(name string) (types.Kind, bool) {
	switch strings.ToUpper(name) {
	case "VARCHAR", "TEXT", "STRING":
		return types.String, true
	case "BIGINT", "INTEGER", "INT":
		return types.Int64, true
	case "DOUBLE", "FLOAT", "REAL":
		return types.Float64, true
	case "BOOLEAN", "BOOL":
		return types.Bool, true
	case "DATE":
		return types.Date, true
	case "TIMESTAMP", "DATETIME":
		return types.Timestamp, true
	default:
		return types.Null, false
	}
}

// kindOf returns the type that was given for a column, or Null.
func (o *Options) kindOf(column string) types.Kind {
	if kind, ok := o.types[column]; ok {
		return kind
	}
	return o.types[""]
}
