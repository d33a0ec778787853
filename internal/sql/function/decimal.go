package function

import (
	"fmt"
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// CastAs is Cast to a type as it is written.
func CastAs(e plan.Expr, to ast.Type, try bool) (plan.Expr, error) {
	switch {
	case to.Precision > 0:
		return toDecimal(e, to.Precision, to.Scale, try)
	case to.Kind == timestamp && Zoned(e):
		return neverFailing(strict(withoutZone, e.ResultType(), view, e)), nil
	}
	return Cast(e, types.Of(to.Kind), try)
}

// toDecimal rounds to a DOUBLE with some digits after the point, and requires that it have no more than some in all.
func toDecimal(e plan.Expr, precision, scale int, try bool) (_ plan.Expr, err error) {
	if literalOf(e) != plan.DecimalLiteral { // which is rounded as it was written
		if e, err = Cast(e, types.Of(double), try); err != nil {
			return nil, err
		}
	}
	if e, err = Call("round", e, integerLiteral(int64(scale))); err != nil {
		return nil, err
	}
	if e, err = Cast(e, types.Of(double), false); err != nil {
		return nil, err
	}
	name, bound, tooLarge := fmt.Sprintf("decimal_%d_%d", precision, scale), math.Pow10(precision-scale), errOverflow
	if try {
		name, tooLarge = "try_"+name, errNull
	}
	return foldConst(strict(name, types.Of(double), lift1(func(x float64) (float64, error) {
		if math.Abs(x) >= bound {
			return 0, tooLarge
		}
		return x + 0, nil // no decimal is -0
	}), e)), nil
}
