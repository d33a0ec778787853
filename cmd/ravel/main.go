// Command ravel runs SQL on Zarr and NetCDF.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/spf13/pflag"

	"github.com/ravelsql/ravel"
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "ravel:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	tables := pflag.StringArrayP("table", "t", nil, "register NAME=SOURCE")
	format := pflag.StringP("format", "f", "csv", "csv or arrow")
	threads := pflag.Int("threads", 0, "workers")
	profilePath := pflag.String("profile-json", "", "write the profile to a file")
	pflag.Parse()
	engine := ravel.New(ravel.Options{Threads: *threads, AllowPaths: true})
	for _, table := range *tables {
		name, source, _ := strings.Cut(table, "=")
		if err := engine.Register(ctx, name, source); err != nil {
			return err
		}
	}
	for result, err := range engine.Script(ctx, pflag.Arg(0)) {
		if err != nil {
			return err
		}
		if err := write(result, *format); err != nil {
			return err
		}
		for _, warning := range result.Warnings() {
			fmt.Fprintln(os.Stderr, "warning:", warning)
		}
		if *profilePath != "" {
			encoded, _ := json.Marshal(result.Profile())
			if err := os.WriteFile(*profilePath, encoded, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

func write(result *ravel.Result, format string) error {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	stream := ipc.NewWriter(out, ipc.WithSchema(result.Schema()))
	for result.Next() {
		record := result.RecordBatch()
		if format == "arrow" {
			if err := stream.Write(record); err != nil {
				return err
			}
			continue
		}
		for row := range int(record.NumRows()) {
			var cells []string
			for _, column := range record.Columns() {
				cells = append(cells, column.ValueStr(row))
			}
			fmt.Fprintln(out, strings.Join(cells, ","))
		}
	}
	if result.Err() != nil || format != "arrow" {
		return result.Err()
	}
	return stream.Close()
}
