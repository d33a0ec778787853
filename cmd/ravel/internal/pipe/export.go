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
	"github.com/ravelsql/ravel/parser"
)

// export writes a result to a path, with COPY's options.
func (c *call) export(ctx context.Context, last *reply) error {
	if last.Stale = c.Names != nil && *c.Names != c.names.Load(); last.Stale {
		return nil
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
	write := c.exportQuery
	if c.OfPayload {
		write = c.exportPayload
	}
	report, err := write(ctx, ravel.ExportOptions(options))
	last.Rows, last.Warnings, last.Profile = report.Rows, report.Warnings, report.Profile
	return err
}

func (c *call) exportQuery(ctx context.Context, options ravel.ExportOptions) (report ravel.Exported, err error) {
	args, err := c.args()
	if err != nil {
		return report, err
	}
	statements, _ := parser.Statements(c.SQL) // Export reports the fault, with its place
	changed := c.onceChanged(statements)
	defer changed()
	return c.engine.Export(ctx, c.Output, options, c.SQL, args...)
}

// exportPayload writes rows that the client has, through an engine of their own in which they can take a name.
func (c *call) exportPayload(ctx context.Context, options ravel.ExportOptions) (report ravel.Exported, err error) {
	records, err := c.records()
	if err != nil {
		return report, err
	}
	defer records.Release()
	engine := ravel.New(c.options)
	defer engine.Close()
	if err := engine.RegisterRecords("result", records); err != nil {
		return report, err
	}
	return engine.Export(ctx, c.Output, options, "SELECT * FROM result")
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
