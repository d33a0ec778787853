package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/cmd/ravel/internal/table"
	"github.com/ravelsql/ravel/internal/output/rowfile"
)

// On a terminal, a table shows this many rows, and waits this long for the last of them.
const (
	screenRows     = 40
	screenPatience = 300 * time.Millisecond
)

func (s *session) checkFormat(format rowfile.Format) error {
	if format.Binary() && isTerminal(s.out) {
		return fmt.Errorf("%s is a binary format, and the output is a terminal; redirect it to a file or a pipe", format)
	}
	if options, _ := s.output.printed(format); isTerminal(s.out) && (options.Codec == "gzip" || options.Codec == "zstd") {
		return fmt.Errorf("%s makes binary output, and that is a terminal; redirect it to a file or a pipe", options.Codec)
	}
	return nil
}

// print writes a result to standard output. It calls stop if it has shown all that it will of a long one.
func (s *session) print(ctx context.Context, result *ravel.Result, stop func()) error {
	defer result.Release() // a query that is cut short has its warnings and its profile only then
	out, width, schema := impatientWriter{ctx, s.observer.bar.guard(s.out)}, terminalWidth(s.out), result.Schema()
	s.printed++
	switch {
	case s.printed > 1 && (s.format == rowfile.Parquet || s.format == rowfile.ArrowFile):
		return fmt.Errorf("a %s file holds one result, and a second statement has rows", s.format)
	case s.format != tableFormat:
		options, err := s.output.printed(s.format)
		if err != nil {
			return err
		}
		w, err := options.NewTable(out, schema, width > 0, s.warn)
		if err != nil {
			return err
		}
		return rowfile.Copy(w, result)
	case schema.NumFields() == 1 && beginsWith(schema, "plan"):
		return table.Lines(out, result)
	case width == 0:
		return table.Stream(out, result)
	}
	screen := table.Screen{Width: width, Rows: screenRows, Patience: screenPatience, Stop: stop}
	if isListing(schema) {
		screen.Rows, screen.Wrap = math.MaxInt16, true
	}
	return screen.Print(s.observer.bar.guard(s.out), result)
}

// isListing recognises the results of SHOW and DESCRIBE, which are read in full.
func isListing(schema *arrow.Schema) bool {
	return beginsWith(schema, "name", "dimensions") || beginsWith(schema, "column", "type") || beginsWith(schema, "column", "attribute")
}

// beginsWith reports whether the first columns are text and have these names.
func beginsWith(schema *arrow.Schema, names ...string) bool {
	for i, name := range names {
		if i == schema.NumFields() || schema.Field(i).Name != name || schema.Field(i).Type.ID() != arrow.STRING {
			return false
		}
	}
	return true
}
