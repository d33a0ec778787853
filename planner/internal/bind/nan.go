package bind

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// warnOfNaN looks at the operands of a comparison. DuckDB finds NaNs in that way, but here they are NULL.
func (s site) warnOfNaN(written []ast.Expr, bound []plan.Expr) {
	if slices.ContainsFunc(bound, func(e plan.Expr) bool { return e.ResultType().IsFloat() }) && slices.ContainsFunc(written, s.spellsNaN) {
		s.state.Warn("NaN is NULL, so a comparison with it is never true; use IS NULL or IS NOT NULL")
	}
}

func (s site) spellsNaN(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Cast:
		return s.spellsNaN(e.Expr)
	case *ast.Literal:
		return isNaN(e.Text)
	case *ast.Param:
		value, _ := s.param(e)
		return value.Null && value.Type.IsFloat() || value.Type.Kind == types.String && isNaN(value.Text)
	default:
		return false
	}
}

func isNaN(text string) bool {
	number, err := strconv.ParseFloat(strings.TrimLeft(strings.TrimSpace(text), "+-"), 64)
	return err == nil && math.IsNaN(number)
}
