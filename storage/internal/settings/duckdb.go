package settings

import (
	"errors"
	"fmt"
	"strings"
)

// duckDBField returns where an option of DuckDB's readers goes, if Ravel has none of that name. It is nil for any other name.
func duckDBField(name string, fields map[string]any) any {
	switch name {
	case "delim", "sep":
		return fields["delimiter"]
	case "nullstr":
		return fields["null"]
	case "decimal_separator":
		return fields["decimal"]
	case "dtypes", "column_types":
		return fields["types"]
	case "all_varchar":
		return func(text string) error {
			var all bool
			if err := set(&all, text); err != nil || !all {
				return err
			}
			return set(fields["types"], "VARCHAR")
		}
	case "sample_size", "parallel", "buffer_size", "max_line_size", "maximum_line_size": // these only tune DuckDB
		return new(string)
	case "auto_detect":
		return only("true")
	case "quote", "escape":
		return only(`"`)
	case "compression":
		return only("auto")
	case "ignore_errors", "null_padding", "normalize_names", "store_rejects", "binary_as_string", "file_row_number", "union_by_name", "hive_partitioning":
		return only("false")
	case "filename":
		return func(string) error {
			return fmt.Errorf("%w; the column filename is always there for a query that names it", errUnsupported)
		}
	case "columns", "names", "column_names", "dateformat", "date_format", "timestampformat", "timestamp_format", "comment", "new_line",
		"thousands", "force_not_null", "allow_quoted_nulls", "auto_type_candidates", "strict_mode", "hive_types", "schema", "encryption_config":
		return func(string) error { return errUnsupported }
	}
	return nil
}

var errUnsupported = errors.New("that is not supported")

// only is an option of which Ravel has one value.
func only(value string) func(string) error {
	return func(text string) error {
		if !strings.EqualFold(text, value) {
			return fmt.Errorf("%w, only %s", errUnsupported, value)
		}
		return nil
	}
}
