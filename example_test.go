package ravel_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

// show prints a query's result.
func show(engine *ravel.Engine, sql string, args ...any) {
	rows, err := enginetest.Rows(context.Background(), engine, sql, args...)
	for _, row := range rows {
		fmt.Println(row)
	}
	if err != nil {
		fmt.Println(err)
	}
}

func Example() {
	ctx := context.Background()
	engine := ravel.New(ravel.Options{Threads: 2, MemoryLimit: 256 << 20})
	defer engine.Close()
	if err := engine.Register(ctx, "air", "examples/air.zarr"); err != nil {
		log.Fatal(err)
	}

	july := time.Date(2020, time.July, 1, 0, 0, 0, 0, time.UTC)
	result, err := engine.Query(ctx, "SELECT lat, AVG(air) FROM air WHERE time = $1 AND lat > $2 GROUP BY lat", july, 80)
	if err != nil {
		log.Fatal(err)
	}
	defer result.Release()
	for result.Next() {
		record := result.RecordBatch()
		lat, mean := record.Column(0).(*array.Float32), record.Column(1).(*array.Float64)
		for i := range lat.Len() {
			fmt.Printf("%.1f°N %.1f K\n", lat.Value(i), mean.Value(i))
		}
	}
	if err := result.Err(); err != nil {
		log.Fatal(err)
	}
	profile := result.Profile()
	fmt.Println("read", profile.ChunksRead, "of", profile.ChunksTotal, "chunks")
	// Output:
	// 87.5°N 265.4 K
	// 82.5°N 269.6 K
	// read 1 of 8 chunks
}

func ExampleEngine_Register() {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	err := engine.Register(context.Background(), "model", "air.zarr",
		ravel.WithFS(os.DirFS("examples")),
		ravel.WithSetting("decode_times", "false"),
		ravel.WithTableName("time_lat_lon", "monthly"))
	if err != nil {
		log.Fatal(err)
	}
	show(engine, "SELECT COUNT(*), MAX(time) FROM model.monthly")
	// Output: 31104 | 335
}

func ExampleEngine_RegisterGrid() {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	err := engine.RegisterGrid("rain",
		ravel.Variable{Name: "city", Dims: []string{"city"}, Values: []string{"Bergen", "Cairo"}},
		ravel.Variable{
			Name: "mm", Dims: []string{"city", "day"}, Shape: []int{2, 3},
			Values: []float32{12, 30, 8, 0, -1, 0.5},
			Attrs:  map[string]any{"missing_value": -1},
		})
	if err != nil {
		log.Fatal(err)
	}
	show(engine, "SELECT city, SUM(mm), COUNT(mm) FROM rain GROUP BY city")
	// Output:
	// Bergen | 50 | 3
	// Cairo | 0.5 | 2
}

func ExampleEngine_RegisterRecords() {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "city", Type: arrow.BinaryTypes.String},
		{Name: "lat", Type: arrow.PrimitiveTypes.Float64},
	}, nil)
	cities := array.NewJSONReader(strings.NewReader(`{"city": "Oslo", "lat": 59.9} {"city": "Quito", "lat": -0.2}`), schema)
	defer cities.Release()

	engine := ravel.New(ravel.Options{AllowPaths: true})
	defer engine.Close()
	if err := engine.RegisterRecords("cities", cities); err != nil {
		log.Fatal(err)
	}
	show(engine, "SELECT DISTINCT city, a.lat FROM cities c JOIN 'examples/air.zarr' a ON nearest(a.lat, c.lat) ORDER BY city")
	// Output:
	// Oslo | 57.5
	// Quito | -2.5
}

func ExampleEngine_RegisterFunction() {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	err := engine.RegisterFunction("fahrenheit", ravel.Function{
		Args:   []arrow.DataType{arrow.PrimitiveTypes.Float64},
		Result: arrow.PrimitiveTypes.Float64,
		Eval: func(allocator memory.Allocator, args []arrow.Array) (arrow.Array, error) {
			celsius, out := args[0].(*array.Float64), array.NewFloat64Builder(allocator)
			defer out.Release()
			for i, value := range celsius.Float64Values() {
				if celsius.IsNull(i) {
					out.AppendNull()
				} else {
					out.Append(value*9/5 + 32)
				}
			}
			return out.NewArray(), nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	show(engine, "SELECT fahrenheit(c) FROM (VALUES (-40), (NULL), (100)) AS t(c)")
	// Output:
	// -40
	// NULL
	// 212
}

func ExampleEngine_Query_concurrently() {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	sums := make([][]string, 3)
	group, ctx := errgroup.WithContext(context.Background())
	for i := range sums {
		group.Go(func() (err error) {
			sums[i], err = enginetest.Rows(ctx, engine, "SELECT SUM(n) FROM range($1) AS t(n)", 10*(i+1))
			return err
		})
	}
	fmt.Println(group.Wait(), sums)
	// Output: <nil> [[45] [190] [435]]
}

func ExampleEngine_Script() {
	engine := ravel.New(ravel.Options{AllowPaths: true})
	defer engine.Close()
	const script = `
		CREATE VIEW tropics AS SELECT * FROM 'examples/air.zarr' WHERE ABS(lat) < 23.5;
		SELECT COUNT(DISTINCT lat) FROM tropics;`
	for result, err := range engine.Script(context.Background(), script) {
		if err != nil {
			log.Fatal(err)
		}
		for result.Next() {
			fmt.Println(result.RecordBatch().Column(0))
		}
		if err := result.Err(); err != nil {
			log.Fatal(err)
		}
	}
	// Output: [10]
}

func ExampleError() {
	engine := ravel.New(ravel.Options{AllowPaths: true})
	defer engine.Close()
	_, err := engine.Query(context.Background(), "SELECT AVG(airr) FROM 'examples/air.zarr'")

	var where *ravel.Error
	if errors.Is(err, ravel.ErrQuery) && errors.As(err, &where) {
		fmt.Println("at column", where.Column)
	}
	fmt.Println(err)
	// Output:
	// at column 12
	// column "airr" does not exist; did you mean "air"? (line 1, column 12)
	//   SELECT AVG(airr) FROM 'examples/air.zarr'
	//              ^
}

func ExampleEngine_Export() {
	ctx := context.Background()
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	if err := engine.Register(ctx, "air", "examples/air.zarr"); err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	path := filepath.Join(folder, "mean.zarr")
	report, err := engine.Export(ctx, path, ravel.ExportOptions{Codec: "blosc"},
		"SELECT month(time) AS month, AVG(air) AS air FROM air WHERE month(time) = $1 GROUP BY month", 7)
	fmt.Println(report.Rows, err)
	// Output: 1 <nil>
}

func ExampleEngine_Split() {
	ctx := context.Background()
	engine := ravel.New(ravel.Options{AllowPaths: true})
	defer engine.Close()
	tasks, err := engine.Split(ctx, 4, "SELECT COUNT(air) FROM 'examples/air.zarr'")
	if err != nil {
		fmt.Println(err)
		return
	}

	results := make([]bytes.Buffer, len(tasks))
	inputsOf := func(task ravel.Task) (inputs []io.ReadSeeker) {
		for _, i := range task.Inputs {
			inputs = append(inputs, bytes.NewReader(results[i].Bytes()))
		}
		return inputs
	}
	// A scheduler would run each of these on any machine, as soon as its inputs are ready.
	last := len(tasks) - 1
	for i, task := range tasks[:last] {
		if _, err := engine.RunTask(ctx, task.Spec, &results[i], inputsOf(task)...); err != nil {
			fmt.Println(err)
			return
		}
	}

	result, err := engine.Merge(ctx, tasks[last].Spec, inputsOf(tasks[last])...)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer result.Release()
	for result.Next() {
		fmt.Println(last, "tasks counted", result.RecordBatch().Column(0))
	}
	// Output: 4 tasks counted [31104]
}
