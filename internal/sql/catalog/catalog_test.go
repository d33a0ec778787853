package catalog

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

func TestResolve(t *testing.T) {
	era5 := &grid.Dataset{Tables: []*grid.Table{{Name: "surface"}}}
	scope := &Scope{Namespace: Namespace{
		Datasets: map[string]*grid.Dataset{"era5": era5, "Obs": {}, "OBS": {}},
		Views:    map[string]*View{"warm": {}},
	}}
	for written, want := range map[string]Entry{
		"ERA5":         {Name: "era5", Dataset: era5},
		"era5.Surface": {Name: "era5", Dataset: era5, Table: era5.Tables[0]},
		"Obs":          {Name: "Obs", Dataset: scope.Datasets["Obs"]},
		"warm":         {Name: "warm", View: scope.Views["warm"]},
	} {
		if got, err := scope.Resolve(t.Context(), &ast.TableName{Parts: strings.Split(written, ".")}); got != want {
			t.Errorf("%s: got %v, %v", written, got, err)
		}
	}
	for written, want := range map[string]string{
		"era":         `did you mean "era5"`,
		"obs":         "ambiguous",
		"surface":     "did you mean era5.surface",
		"era5.levels": "the tables are surface",
		"air.zarr":    "single quotes",
		"warm.x":      "is a view",
	} {
		_, err := scope.Resolve(t.Context(), &ast.TableName{Pos: 7, Parts: strings.Split(written, ".")})
		var placed *fault.Positioned
		if !errors.As(err, &placed) || placed.Offset != 7 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q at 7", written, err, want)
		}
	}
}

func TestQuotedSource(t *testing.T) {
	scope, name := &Scope{}, []string{"data/air.zarr/"}
	if _, err := scope.Quoted(t.Context(), name, nil); !errors.Is(err, fault.ErrPermission) {
		t.Errorf("without Open: got %v", err)
	}
	scope.Open = func(_ context.Context, sources []string, _ []ast.Option) (*grid.Dataset, error) {
		return &grid.Dataset{Source: sources[0]}, nil
	}
	if entry, err := scope.Quoted(t.Context(), name, nil); err != nil || entry.Name != "air" {
		t.Errorf("got %v, %v", entry, err)
	}
}
