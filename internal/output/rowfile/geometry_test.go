package rowfile

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

func TestAShapeIsOneFieldOfCSV(t *testing.T) {
	box, kind := geometry.NewBox(-1, 0, 1, 2), types.Of(types.Geometry)
	column, err := arrowconv.ToArray(vec.From(kind, box.WKB()), kind, memory.DefaultAllocator)
	if err != nil {
		t.Fatal(err)
	}
	got := written(t, CSV, Options{}, recordOf("g", column), 1)
	if want := "g\n\"POLYGON ((-1 0, -1 2, 1 2, 1 0, -1 0))\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
