package function

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Number returns the literal that a number's text stands for. An integer is the
// first of INTEGER, BIGINT and UBIGINT that holds it; anything else is a DOUBLE.
func Number(text string) (*plan.Const, error) {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return integerLiteral(i), nil
	}
	if u, err := strconv.ParseUint(text, 10, 64); err == nil {
		return &plan.Const{Value: types.Value{Type: types.Of(ubigint), Int: int64(u)}, Literal: plan.IntegerLiteral}, nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, fault.New(fault.ErrQuery, "%s is not a number that a DOUBLE can hold", quote(types.TextValue(text)))
	}
	literal := plan.DecimalLiteral
	if strings.ContainsAny(text, "eE") {
		literal = plan.ExponentLiteral
	}
	return &plan.Const{Value: types.FloatValue(f), Literal: literal}, nil
}

func integerLiteral(i int64) *plan.Const {
	value := types.IntValue(i)
	if i == int64(int32(i)) {
		value.Type.Kind = types.Int32
	}
	return &plan.Const{Value: value, Literal: plan.IntegerLiteral}
}

func literalOf(e plan.Expr) plan.Literal {
	if c, ok := e.(*plan.Const); ok && !c.Value.Null {
		return c.Literal
	}
	return plan.NotLiteral
}

// constValue returns the value of an expression that is known to be a *plan.Const.
func constValue(e plan.Expr) types.Value {
	c, _ := e.(*plan.Const)
	return c.Value
}

func isNumberLiteral(e plan.Expr) bool {
	return literalOf(e) != plan.NotLiteral && e.ResultType().IsNumeric()
}

// folding keeps arithmetic between numeric literals a literal.
func folding(build builder) builder {
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		for _, arg := range args {
			if !isNumberLiteral(arg) {
				return build(name, args)
			}
		}
		if exact := foldExactly(name, args); exact != nil {
			return exact, nil
		}
		e, err := build(name, args)
		if err != nil {
			return nil, err
		}
		value, ok := tryConstant(e)
		switch {
		case !ok || value.Null:
			return e, nil
		case value.Type.IsFloat():
			return &plan.Const{Value: value, Literal: plan.ExponentLiteral}, nil
		default:
			return &plan.Const{Value: value, Literal: plan.IntegerLiteral}, nil
		}
	}
}

// tryConstant evaluates e. If that fails, e is left to fail when a row needs it, which may be never.
func tryConstant(e plan.Expr) (types.Value, bool) {
	value, err := eval.Constant(e)
	return value, err == nil
}

// exactValue returns a literal's number. A decimal's shortest text is what was
// written, up to the 15 digits that a DOUBLE keeps.
func exactValue(literal plan.Expr) (*big.Rat, bool) {
	return new(big.Rat).SetString(constValue(literal).String())
}

// foldExactly does decimal arithmetic on integer and decimal literals. It returns nil if it cannot.
func foldExactly(name string, args []plan.Expr) *plan.Const {
	operands, integers := []*big.Rat{new(big.Rat)}, true
	for _, arg := range args {
		operand, ok := exactValue(arg)
		if !ok || literalOf(arg) == plan.ExponentLiteral {
			return nil
		}
		operands, integers = append(operands, operand), integers && literalOf(arg) == plan.IntegerLiteral
	}
	if len(args) != 2 && (len(args) != 1 || name != "+" && name != "-") {
		return nil
	}
	result := applyExactly(name, operands[len(args)-1], operands[len(args)])
	switch {
	case result == nil || integers && !result.Num().IsInt64():
		return nil
	case integers:
		return integerLiteral(result.Num().Int64())
	default:
		f, _ := result.Float64()
		return &plan.Const{Value: types.FloatValue(f), Literal: plan.DecimalLiteral}
	}
}

func applyExactly(name string, a, b *big.Rat) *big.Rat {
	switch {
	case name == "+":
		return a.Add(a, b)
	case name == "-":
		return a.Sub(a, b)
	case name == "*":
		return a.Mul(a, b)
	case name == "%" && b.Sign() != 0:
		whole := new(big.Rat).SetInt(truncate(new(big.Rat).Quo(a, b)))
		return a.Sub(a, whole.Mul(whole, b))
	default:
		return nil
	}
}
