package alongaxes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/randomsql"
)

func TestAWeightOfEachStepMultipliesItsSum(t *testing.T) {
	var total, count, weight float64
	for i := range steps * rows * columns {
		step := i / (rows * columns)
		if v, w := value(step, i/columns%rows, i%columns), float64(step%7)/4; v != 9 && step != 5 {
			total, count, weight = total+v*w, count+1, weight+w
		}
	}
	engine := open(t, ravel.Options{})
	for _, v := range []string{"m", "m::FLOAT", "m::INT", "s"} {
		sql := fmt.Sprintf("SELECT sum(%[1]s * %[2]s), avg(%[2]s * %[1]s), weighted_avg(%[1]s, %[2]s) FROM g WHERE %[1]s <> 9", v, "(nullif(t, 5) % 7 / 4)")
		got, profile, err := randomsql.Run(t.Context(), engine, sql)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, sql, got, total, total/count, total/weight)
		if explained, _, _ := randomsql.Run(t.Context(), engine, "EXPLAIN "+sql); strings.Count(fmt.Sprint(explained), "scaled by row") != 2 {
			t.Errorf("%s\nran as\n%s", sql, profile)
		}
	}
}
