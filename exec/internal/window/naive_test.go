package window

import (
	"cmp"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// naive computes a window from its definition, a row at a time.
type naive struct {
	*testing.T
	node      *plan.Window
	partition []sinktest.Row // in order
}

func naiveWindow(t *testing.T, node *plan.Window, rows []sinktest.Row) []sinktest.Row {
	t.Helper()
	var byPartition []plan.SortKey
	for _, key := range node.PartitionBy {
		byPartition = append(byPartition, plan.SortKey{Expr: key})
	}
	n := naive{T: t, node: node}
	order, out := make([]int, len(rows)), slices.Clone(rows)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return n.compare(slices.Concat(byPartition, node.OrderBy), rows[i], rows[j]) })
	for ; len(order) > 0; order = order[len(n.partition):] {
		n.partition = nil
		for _, i := range order {
			if n.compare(byPartition, rows[order[0]], rows[i]) != 0 {
				break
			}
			n.partition = append(n.partition, rows[i])
		}
		for at := range n.partition {
			for _, call := range node.Calls {
				out[order[at]] = append(out[order[at]], n.call(call, at))
			}
		}
	}
	return out
}

func (n naive) compare(keys []plan.SortKey, a, b sinktest.Row) int {
	return sinktest.CompareRows(keys, n.node.Input.Columns(), a, b)
}

func (n naive) value(e plan.Expr, row sinktest.Row) types.Value {
	if column, ok := e.(*plan.Column); ok {
		return row[slices.Index(n.node.Input.Columns(), column)]
	}
	constant, _ := e.(*plan.Const)
	return constant.Value
}

func (n naive) call(call *plan.WindowCall, at int) types.Value {
	if call.Aggregate {
		return n.aggregate(&call.AggCall, n.frame(call.Frame, at))
	}
	switch call.Name {
	case "lag", "lead":
		return n.shift(call, at)
	case "first_value", "last_value", "nth_value":
		return n.pick(call, at)
	case "ntile":
		return n.ntile(n.value(call.Args[0], n.partition[at]), at)
	default:
		return n.rank(call.Name, at)
	}
}

func (n naive) rank(name string, at int) types.Value {
	var before, through, groups int64
	for i, row := range n.partition {
		if c := n.compare(n.node.OrderBy, row, n.partition[at]); c <= 0 {
			through, before = through+1, before-int64(c)
			if i == 0 || n.compare(n.node.OrderBy, n.partition[i-1], row) != 0 {
				groups++
			}
		}
	}
	size := float64(len(n.partition))
	return map[string]types.Value{
		"row_number": types.IntValue(int64(at) + 1), "rank": types.IntValue(before + 1), "dense_rank": types.IntValue(groups),
		"percent_rank": types.FloatValue(float64(before) / max(size-1, 1)), "cume_dist": types.FloatValue(float64(through) / size),
	}[name]
}

func (n naive) ntile(buckets types.Value, at int) types.Value {
	if buckets.Null {
		return buckets
	}
	dealt := make([]int64, len(n.partition))
	for i := range dealt {
		dealt[i] = int64(i)%buckets.Int + 1
	}
	slices.Sort(dealt)
	return types.IntValue(dealt[at])
}

func (n naive) shift(call *plan.WindowCall, at int) types.Value {
	offset, step, fallback := n.value(call.Args[1], n.partition[at]), 1, n.value(call.Args[2], n.partition[at])
	if offset.Null {
		return offset
	}
	if (call.Name == "lag") == (offset.Int > 0) {
		step = -1
	}
	for left := uint64(max(offset.Int, -offset.Int)); left > 0; {
		if at += step; at < 0 || at == len(n.partition) {
			return fallback
		}
		if !call.IgnoreNulls || !n.value(call.Args[0], n.partition[at]).Null {
			left--
		}
	}
	return n.value(call.Args[0], n.partition[at])
}

func (n naive) pick(call *plan.WindowCall, at int) types.Value {
	var values []types.Value
	for _, row := range n.frame(call.Frame, at) {
		if value := n.value(call.Args[0], row); !value.Null || !call.IgnoreNulls {
			values = append(values, value)
		}
	}
	nth := int64(1)
	switch call.Name {
	case "last_value":
		nth = int64(len(values))
	case "nth_value":
		nth = n.value(call.Args[1], n.partition[at]).Int
	}
	if nth < 1 || nth > int64(len(values)) {
		return types.Value{Null: true}
	}
	return values[nth-1]
}

func (n naive) frame(frame plan.Frame, at int) (rows []sinktest.Row) {
	side := func(bound plan.Bound, i int) int {
		switch {
		case bound.Unbounded:
			return 0
		case bound.Value != nil:
			key := n.node.OrderBy[0]
			return sinktest.CompareValues(key, n.value(key.Expr, n.partition[i]), n.value(bound.Value, n.partition[at]))
		case frame.Range:
			return n.compare(n.node.OrderBy, n.partition[i], n.partition[at])
		default:
			return cmp.Compare(int64(i-at), bound.Rows)
		}
	}
	for i, row := range n.partition {
		if side(frame.Start, i) >= 0 && side(frame.End, i) <= 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// aggregate gives a frame's rows to an accumulator of their own, as grouping would.
func (n naive) aggregate(call *plan.AggCall, frame []sinktest.Row) types.Value {
	accumulator, seen := aggregate.New(call), map[[2]types.Value]bool{}
	accumulator.Grow(1)
	rows := &aggregate.Rows{Run: 1}
	for _, arg := range call.Args {
		rows.Args = append(rows.Args, vec.New(arg.ResultType(), len(frame)))
	}
	for i, row := range frame {
		var args [2]types.Value
		for a, arg := range call.Args {
			args[a] = n.value(arg, row)
			rows.Args[a].Set(i, args[a])
		}
		rows.Groups, rows.Mask = append(rows.Groups, 0), append(rows.Mask, 0)
		if (call.Filter == nil || n.value(call.Filter, row).Int == 1) && (!call.Distinct || !seen[args]) {
			rows.Mask[i], seen[args] = 1, true
		}
	}
	accumulator.Update(rows)
	var result vec.Vector
	if err := accumulator.Finish(&result, []int32{0}); err != nil {
		n.Fatal(err)
	}
	return result.Value(0)
}
