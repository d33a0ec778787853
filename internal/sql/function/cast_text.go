package function

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

var (
	errMalformed   = errors.New("it is not a valid value of that type")
	errMixedMonths = errors.New("months and fixed lengths of time cannot share a value")
)

func castToText(out *vec.Vector, args []*vec.Vector) error {
	texts := vec.Values[string](out)
	return eachRow(out, args, func(i int) error {
		texts[i] = args[0].Value(i).String()
		return nil
	})
}

// textParser returns the cast from VARCHAR, or nil.
func textParser(to types.Type, try bool) plan.Kernel {
	switch {
	case to.Kind == boolean:
		return converter(try, parseBool)
	case to.IsInteger():
		return converter(try, func(text string) (int64, error) { return parseInteger(text, to.Kind) })
	case to.Kind == float:
		return converter(try, func(text string) (float32, error) {
			f, err := parseFloat(text, 32)
			return float32(f), err
		})
	case to.Kind == double:
		return converter(try, func(text string) (float64, error) { return parseFloat(text, 64) })
	case to.IsInstant():
		return converter(try, func(text string) (int64, error) {
			if instant, ok := parseTime(to.Calendar, text, to.Kind); ok {
				return instant, nil
			}
			return 0, errMalformed
		})
	case to.Kind == duration || to.Kind == months:
		return converter(try, func(text string) (int64, error) { return parseIntervalPart(text, to.Kind) })
	default:
		return nil
	}
}

func parseBool(text string) (uint8, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "1":
		return 1, nil
	case "false", "f", "no", "n", "0":
		return 0, nil
	default:
		return 0, errMalformed
	}
}

func parseFloat(text string, bits int) (float64, error) {
	text = strings.TrimSpace(text)
	f, err := strconv.ParseFloat(text, bits)
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "xX") {
		return 0, errMalformed
	}
	return f, nil
}

func parseInteger(text string, to types.Kind) (int64, error) {
	text = strings.TrimSpace(text)
	base := 10
	if strings.ContainsAny(text, "xXbB") {
		base = 0
	} else if _, err := parseFloat(text, 64); strings.Contains(text, "_") && err == nil {
		text = strings.ReplaceAll(text, "_", "")
	}
	i, err := strconv.ParseInt(text, base, 64)
	if err == nil {
		low, high := integerRange(bigint, to)
		return orOverflow(i, low <= i && i <= high)
	}
	if errors.Is(err, strconv.ErrRange) {
		u, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), base, 64)
		return orOverflow(int64(u), err == nil && to == ubigint)
	}
	f, err := parseFloat(text, 64)
	if err != nil || math.IsNaN(f) {
		return 0, errMalformed
	}
	if whole, fraction, _ := strings.Cut(text, "."); math.Abs(f) >= 1<<52 && !strings.ContainsAny(text, "eEiI") {
		// A DOUBLE would lose digits.
		i, err := parseInteger(whole, to)
		if err != nil || fraction < "5" {
			return i, err
		}
		return addIntegers(i, int64(math.Copysign(1, f)))
	}
	return wholeToInteger(math.Round(f), to)
}

func parseIntervalPart(text string, kind types.Kind) (int64, error) {
	switch span, ok := parseInterval(text); {
	case !ok:
		return 0, errMalformed
	case kind == months && span.micros == 0:
		return span.months, nil
	case kind == duration && span.months == 0:
		return span.micros, nil
	default:
		return 0, errMixedMonths
	}
}
