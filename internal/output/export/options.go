package export

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// Options are those of ravel.ExportOptions, field for field.
type Options struct {
	Format      string
	Dims        []string
	Overwrite   bool
	ZarrVersion int
	Codec       string
	Chunks      map[string]int
	Verbatim    bool
	Level       int
	Attrs       map[string]any
	Append      string
	Delimiter   string
	NoHeader    bool
	PartitionBy []string
}

var optionNames = []string{
	"format", "dims", "overwrite", "append", "attr", "zarr_version", "codec", "compression", "compression_level", "chunks",
	"delimiter", "header", "partition_by", "verbatim",
}

// Set takes one of COPY's options.
func (o *Options) Set(option ast.Option) (err error) {
	// A list may be in parentheses, or in one string with commas.
	var values []string
	for value := range strings.FieldsFuncSeq(strings.Join(option.Values, ","), func(r rune) bool { return r == ',' }) {
		values = append(values, strings.TrimSpace(value))
	}
	text := strings.Join(values, ",")
	switch option.Name {
	case "overwrite":
		o.Overwrite, err = parseFlag(option.Name, text)
		return err
	case "verbatim":
		o.Verbatim, err = parseFlag(option.Name, text)
		return err
	case "header":
		header, err := parseFlag(option.Name, text)
		o.NoHeader = !header
		return err
	case "format":
		o.Format = text
	case "dims":
		o.Dims = values
	case "partition_by":
		o.PartitionBy = values
	case "codec", "compression":
		o.Codec = text
	case "append":
		if o.Append = text; text == "" || slices.Contains([]string{"true", "false"}, strings.ToLower(text)) {
			return fault.New(fault.ErrQuery, "the option append takes the dimension of a Zarr store to append along, as in APPEND time")
		}
	case "zarr_version":
		if o.ZarrVersion, err = strconv.Atoi(text); err != nil || o.ZarrVersion == 0 {
			return fault.New(fault.ErrQuery, "the Zarr version is 2 or 3, not %q", text)
		}
	case "compression_level":
		if o.Level, err = strconv.Atoi(text); err != nil || o.Level == 0 {
			return fault.New(fault.ErrQuery, "the level of compression is from 1 to 9, not %q", text)
		}
	case "chunks":
		o.Chunks, err = parseChunks(values)
	case "delimiter", "delim", "sep":
		text = strings.Join(option.Values, "")
		o.Delimiter = strings.ReplaceAll(text, `\t`, "\t")
	case "attr", "attrs":
		err = o.setAttrs(option.Values)
	default:
		return fault.New(fault.ErrQuery, "there is no output option %q%s", option.Name, suggest.HintOrList(option.Name, "options", optionNames))
	}
	if text == "" {
		return fault.New(fault.ErrQuery, "the option %s needs a value", option.Name)
	}
	return err
}

func parseFlag(name, text string) (bool, error) {
	if text == "" {
		return true, nil
	}
	flag, err := strconv.ParseBool(text)
	if err != nil {
		return false, fault.New(fault.ErrQuery, "the option %s is true or false, not %q", name, text)
	}
	return flag, nil
}

func parseChunks(items []string) (map[string]int, error) {
	chunks := map[string]int{}
	for _, item := range items {
		name, length, _ := strings.Cut(item, "=")
		n, err := strconv.Atoi(strings.TrimSpace(length))
		if err != nil {
			return nil, fault.New(fault.ErrQuery, "chunks are given as in 'time=24,lat=100', not as %q", item)
		}
		chunks[strings.TrimSpace(name)] = n
	}
	return chunks, nil
}

// setAttrs takes each item whole, since a value may have commas.
func (o *Options) setAttrs(items []string) error {
	if o.Attrs == nil {
		o.Attrs = map[string]any{}
	}
	for _, item := range items {
		name, value, ok := strings.Cut(item, "=")
		if !ok {
			return fault.New(fault.ErrQuery, "an attribute is set as in 'tas.units=degC' or 'title=Heat', and removed as in 'title=', not as %q", item)
		}
		o.Attrs[strings.TrimSpace(name)] = value
	}
	return nil
}
