package group

import (
	"math"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func newColumn(kind types.Kind) *plan.Column { return &plan.Column{Type: types.Of(kind)} }

func newNode(columns, keys []*plan.Column, calls ...*plan.AggCall) *plan.Aggregate {
	scan := new(plan.Scan)
	for _, column := range columns {
		scan.Reads = append(scan.Reads, plan.Read{Column: column})
	}
	node := &plan.Aggregate{Unary: plan.Unary{Input: scan}, Calls: calls}
	for _, key := range keys {
		node.Keys = append(node.Keys, plan.Named{Column: &plan.Column{Type: key.Type}, Expr: key})
	}
	return node
}

func bind(tb testing.TB, name string, args ...plan.Expr) *plan.AggCall {
	tb.Helper()
	call, err := aggregate.Bind(name, args)
	if err != nil {
		tb.Fatal(err)
	}
	return call
}

func mustCollect(tb testing.TB, node *plan.Aggregate, env *pipe.Env, input ...*vec.Batch) []*vec.Batch {
	tb.Helper()
	result, err := sinktest.Collect(tb, env, New(node, env), input)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func alike(got, want types.Value) bool {
	switch {
	case got.Null || want.Null:
		return got.Null == want.Null
	case got.Type.IsFloat():
		return got.Float == want.Float || math.Abs(got.Float-want.Float) <= 1e-6*max(1, math.Abs(want.Float))
	case got.Type.Kind == types.Timestamp: // means are rounded
		return max(got.Int-want.Int, want.Int-got.Int) <= 1
	default:
		return got.Int == want.Int && got.Text == want.Text
	}
}

// expectRows compares results in any order.
func expectRows(t *testing.T, node *plan.Aggregate, got, want []row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d groups, want %d", len(got), len(want))
	}
	byKey, columns := map[string]row{}, node.Columns()
	for _, r := range got {
		byKey[identity(r[:len(node.Keys)])] = r
	}
	for _, wanted := range want {
		key := wanted[:len(node.Keys)]
		r, found := byKey[identity(key)]
		if !found {
			t.Fatalf("group %v is missing", key)
		}
		for c, value := range r {
			if value.Type != columns[c].Type || !alike(value, wanted[c]) {
				t.Fatalf("group %v, column %d (%s): got %+v, want %+v", key, c, columns[c].Name, value, wanted[c])
			}
		}
	}
}
