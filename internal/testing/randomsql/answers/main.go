// Command answers writes random worlds, random queries and Ravel's answers to
// them, as lines of JSON for .ci/differential.py. For NetCDF-4, which Go cannot
// write, it sends a classic file, and reads the converted one from its input.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/randomsql"
)

const queriesPerWorld = 100

// line is the statements that make a world, a file to convert, or a query in the last world.
type line struct {
	Seed    uint64          `json:"seed"`
	World   []string        `json:"world,omitempty"`
	Classic []byte          `json:"classic,omitempty"`
	SQL     string          `json:"sql,omitempty"`
	DuckDB  string          `json:"duckdb,omitempty"`
	Ordered bool            `json:"ordered"`
	Rows    []randomsql.Row `json:"rows"`
	Error   string          `json:"error,omitempty"`
}

func main() {
	queries := flag.Int("queries", 300, "how many queries to answer")
	seed := flag.Uint64("seed", 1, "the seed of the first world; the next has the next")
	cells := flag.Int("cells", 120, "about how many cells a grid has")
	flag.Parse()
	in := json.NewDecoder(os.Stdin)
	for out := json.NewEncoder(os.Stdout); *queries > 0; *queries, *seed = *queries-queriesPerWorld, *seed+1 {
		if err := answer(in, out, *seed, *cells, min(*queries, queriesPerWorld)); err != nil {
			log.Fatalf("seed %d: %v", *seed, err)
		}
	}
}

func answer(in *json.Decoder, out *json.Encoder, seed uint64, cells, queries int) error {
	world, formats := randomsql.NewWorld(seed, cells), randomsql.Formats()
	engine, err := world.Open(context.Background(), formats[seed%uint64(len(formats))], seed, ravel.Options{Threads: 1 + int(seed%3)})
	if err != nil {
		return err
	}
	defer engine.Close()
	err = out.Encode(line{Seed: seed, World: world.SQL()})
	if err == nil && seed%4 == 1 {
		err = world.Convert(context.Background(), engine, func(classic []byte) (converted []byte, err error) {
			if err = out.Encode(line{Seed: seed, Classic: classic}); err == nil {
				err = in.Decode(&converted)
			}
			return converted, err
		})
	}
	for i, generator := 0, world.Generator(seed); i < queries && err == nil; i++ {
		query, ctx := generator.Query(), caller.WithKnobs(context.Background(), statement.Knobs{BatchCells: 17 * (i % 2)})
		rows, _, failure := randomsql.Run(ctx, engine, query.SQL)
		answer := line{Seed: seed, SQL: query.SQL, DuckDB: query.DuckDB, Ordered: query.Ordered, Rows: rows}
		if failure != nil {
			answer.Error = failure.Error()
		}
		err = out.Encode(answer)
	}
	return err
}
