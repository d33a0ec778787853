package ravel_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"time"

	"github.com/ravelsql/ravel"
)

// An HTTP service that runs its callers' SQL.
func ExampleEngine_NewSession() {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	if err := engine.Register(context.Background(), "air", "examples/air.zarr"); err != nil {
		log.Fatal(err)
	}
	handle := func(w http.ResponseWriter, r *http.Request) {
		session := engine.NewSession(ravel.SessionOptions{TableBytes: 16 << 20})
		defer session.Close()
		ctx, cancel := context.WithTimeout(ravel.WithMemoryLimit(r.Context(), 64<<20), 30*time.Second)
		defer cancel()

		var body bytes.Buffer // so that an error can still set the status; a large result would go straight to w
		_, err := session.ExportTo(ctx, &body, ravel.ExportOptions{Format: "csv", NoHeader: true}, r.FormValue("sql"))
		switch {
		case err == nil:
			_, _ = body.WriteTo(w)
		case errors.Is(err, ravel.ErrUnknownTable):
			w.WriteHeader(http.StatusNotFound)
		case errors.Is(err, ravel.ErrPermission):
			w.WriteHeader(http.StatusForbidden)
		case errors.Is(err, ravel.ErrSyntax), errors.Is(err, ravel.ErrQuery):
			w.WriteHeader(http.StatusBadRequest)
		default:
			w.WriteHeader(http.StatusInternalServerError)
		}
	}

	for _, sql := range []string{
		"CREATE VIEW north AS FROM air WHERE lat > 0; SELECT count(DISTINCT lat) FROM north",
		"FROM north",
		"FROM 'examples/air.zarr'",
		"SELECT wind FROM air",
	} {
		reply := httptest.NewRecorder()
		handle(reply, httptest.NewRequest(http.MethodGet, "/?sql="+url.QueryEscape(sql), nil))
		fmt.Printf("%d %q\n", reply.Code, reply.Body)
	}
	// Output:
	// 200 "18\n"
	// 404 ""
	// 403 ""
	// 400 ""
}

func ExampleEngine_Prepare() {
	ctx := context.Background()
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	if err := engine.Register(ctx, "air", "examples/air.zarr"); err != nil {
		log.Fatal(err)
	}
	statement, err := engine.Prepare(ctx, "SELECT lat, AVG(air) AS mean FROM air WHERE time >= $since GROUP BY lat")
	if err != nil {
		log.Fatal(err)
	}
	for _, param := range statement.Params() {
		fmt.Println("takes", param.Name, param.Type)
	}
	for _, column := range statement.Schema().Fields() {
		fmt.Println("gives", column.Name, column.Type)
	}
	// Output:
	// takes since timestamp[us]
	// gives lat float32
	// gives mean float64
}
