package pipe

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// export writes a result to a path, with COPY's options.
func (c *call) export(ctx context.Context, last *reply) error {
	args, err := c.args()
	if err != nil {
		return err
	}
	options := export.Options{Attrs: map[string]any{}}
	for name, value := range c.Attrs {
		options.Attrs[name] = typedAttr(value)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Options)) {
		if err := options.Set(ast.Option{Name: name, Values: c.Options[name]}); err != nil {
			return err
		}
	}
	report, err := c.engine.Export(ctx, c.Output, ravel.ExportOptions(options), c.SQL, args...)
	last.Rows, last.Warnings, last.Profile = report.Rows, report.Warnings, report.Profile
	return err
}

// typedAttr returns the first type of attribute that JSON fits, so that 2 is an integer and 2.0 is not.
func typedAttr(text json.RawMessage) (value any) {
	for _, typed := range []any{new(int64), new([]int64), new([]float64), new([]string)} {
		if string(text) != "null" && json.Unmarshal(text, typed) == nil {
			return reflect.ValueOf(typed).Elem().Interface()
		}
	}
	_ = json.Unmarshal(text, &value) // it was a part of a request
	return value
}
