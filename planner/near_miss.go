package planner

import (
	"context"
	"fmt"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// nearMisses warns of a join between a FLOAT axis and DOUBLE values that are the
// same but for rounding, which silently loses nearly all its rows.
func nearMisses(ctx context.Context, session grid.Session, join *plan.Join) (warnings []string) {
	for _, key := range join.Keys {
		for _, pair := range [][2]plan.Expr{{key.Left, key.Right}, {key.Right, key.Left}} {
			cast, isCast := pair[0].(*plan.Call)
			wide, isColumn := pair[1].(*plan.Column)
			if !isCast || !isColumn || cast.Name != "cast" || wide.Type.Kind != types.Float64 {
				continue
			}
			narrow, isColumn := cast.Args[0].(*plan.Column)
			if isColumn && narrow.Type.Kind == types.Float32 && mayNearlyMatch(axisOf(ctx, session, narrow), axisOf(ctx, session, wide)) {
				warnings = append(warnings, fmt.Sprintf(
					"the join compares the FLOAT %s with the DOUBLE %s, so values such as 0.1 almost match but do not; write CAST(%[2]s AS FLOAT) on the DOUBLE side",
					narrow.Name, wide.Name))
			}
		}
	}
	return warnings
}

// axisOf returns a column's coordinates, or nil. If they cannot be read, the scan will say so.
func axisOf(ctx context.Context, session grid.Session, column *plan.Column) *vec.Vector {
	if column.Origin == nil || column.Origin.Axis == nil {
		return nil
	}
	values, _ := session.Axis(ctx, column.Origin)
	return values
}

// mayNearlyMatch takes the wide values as nil if they are not known ahead, as in a CSV file.
func mayNearlyMatch(narrow, wide *vec.Vector) bool {
	if narrow == nil {
		return false
	}
	onAxis := map[float32]bool{}
	for _, value := range vec.Values[float32](narrow) {
		// People write 0.25 exactly, but not the float32 that is nearest to 0.1.
		if short := value * 1024; wide == nil && short != float32(int64(short)) {
			return true
		}
		onAxis[value] = true
	}
	if wide == nil {
		return false
	}
	for _, value := range vec.Values[float64](wide) {
		if rounded := float32(value); onAxis[rounded] && float64(rounded) != value {
			return true
		}
	}
	return false
}
