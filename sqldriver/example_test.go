package sqldriver_test

import (
	"database/sql"
	"fmt"
	"log"
	"net/url"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/sqldriver"
)

func Example() {
	dsn := url.Values{"table.air": {"../testdata/fixtures/classic/air.nc"}, "memory_limit": {"256MB"}}
	db, err := sql.Open("ravel", dsn.Encode())
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	var plausible bool
	err = db.QueryRow("SELECT AVG(air) BETWEEN ? AND ? FROM air", 200, 320).Scan(&plausible)
	fmt.Println(plausible, err)
	// Output: true <nil>
}

func ExampleNewConnector() {
	engine := ravel.New(ravel.Options{})
	err := engine.RegisterGrid("sea",
		ravel.Variable{Name: "depth", Dims: []string{"depth"}, Values: []int{0, 50, 100}},
		ravel.Variable{Name: "heat", Dims: []string{"depth"}, Values: []float64{18.5, 12, 9.25}})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	db := sql.OpenDB(sqldriver.NewConnector(engine))
	defer db.Close()

	var mean float64
	err = db.QueryRow("SELECT AVG(heat) FROM sea WHERE depth < $below", sql.Named("below", 75)).Scan(&mean)
	fmt.Println(mean, err)
	// Output: 15.25 <nil>
}
