package stats_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/stats"
)

func Example() {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	err := engine.RegisterGrid("air",
		ravel.Variable{Name: "lat", Dims: []string{"lat"}, Values: []float64{10, 20, 30}},
		ravel.Variable{Name: "t2m", Dims: []string{"lat", "lon"}, Shape: []int{3, 2}, Values: []float64{301, 299, 295, 296, 288, 290}},
	)
	if err != nil {
		log.Print(err)
		return
	}

	ctx := ravel.WithHooks(context.Background(), stats.Hooks{
		PartitionEnd: func(p stats.Partition) { fmt.Println("a partition ended with", p.Rows, "rows") },
	})
	result, err := engine.Query(ctx, "SELECT t2m FROM air WHERE lat > 15 AND t2m > 289")
	if err != nil {
		log.Print(err)
		return
	}
	defer result.Release()
	var rows int64
	for result.Next() {
		rows += result.RecordBatch().NumRows()
	}

	profile := result.Profile() // print it for the whole report, or see its Verdict
	scan := profile.Operators[len(profile.Operators)-1].Scan
	fmt.Println(rows, "rows; pushed down:", scan.Pushed, "not pushed:", scan.NotPushed)
	// Output:
	// a partition ended with 4 rows
	// 3 rows; pushed down: [lat > 15.0] not pushed: [t2m > 289.0]
}
