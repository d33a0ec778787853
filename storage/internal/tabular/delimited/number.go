package delimited

import (
	"math"
	"strconv"
	"strings"
)

// number is a number's digits and how they were written.
type number struct {
	mantissa uint64 // the digits, if there are at most 19
	digits   int    // from the first that is not 0
	exponent int
	negative bool
	infinite bool

	integer bool // with no decimal mark and no exponent
	marked  bool // with a decimal mark
	grouped bool // with points or commas between thousands
	padded  bool // with a zero before another digit, as codes have
}

const mantissaDigits = 19

func isDigit(c byte) bool { return c-'0' <= 9 }

// scan reads a number whose decimal mark is given. Between thousands
// there may be the other mark, a space of any width or an apostrophe.
func (n *number) scan(text string, mark byte) bool {
	*n = number{integer: true}
	text, n.negative = cutSign(text)
	rest := n.addDigits(text)
	count := len(text) - len(rest)
	n.padded = count > 1 && text[0] == '0'
	if rest == "" {
		return count > 0
	}
	if rest[0] != mark && count >= 1 && count <= 3 && text[0] != '0' {
		rest = n.addGroups(rest, mark)
	}
	if rest != "" && rest[0] == mark {
		fraction := rest[1:]
		rest = n.addDigits(fraction)
		n.exponent, n.integer, n.marked = len(rest)-len(fraction), false, true
		count -= n.exponent
	}
	if count == 0 {
		n.integer, n.infinite = false, strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity")
		return n.infinite
	}
	if len(rest) > 1 && rest[0]|0x20 == 'e' {
		exponent, err := strconv.ParseInt(rest[1:], 10, 16)
		n.exponent, n.integer = n.exponent+int(exponent), false
		return err == nil
	}
	return rest == ""
}

func cutSign(text string) (rest string, negative bool) {
	switch {
	case text == "" || isDigit(text[0]):
		return text, false
	case text[0] == '-' || text[0] == '+':
		return text[1:], text[0] == '-'
	default:
		return strings.CutPrefix(text, "\u2212")
	}
}

func (n *number) addDigits(text string) (rest string) {
	i, mantissa := 0, n.mantissa
	for n.digits == 0 && i < len(text) && text[i] == '0' {
		i++
	}
	first := i
	for ; i < len(text) && isDigit(text[i]); i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	n.mantissa, n.digits = mantissa, n.digits+i-first
	return text[i:]
}

// addGroups reads each separator that has three digits after it.
func (n *number) addGroups(text string, mark byte) (rest string) {
	for _, separator := range [...]string{",", ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"} {
		if separator[0] == mark || !strings.HasPrefix(text, separator) {
			continue
		}
		n.grouped = separator == "," || separator == "."
		for strings.HasPrefix(text, separator) {
			after := n.addDigits(text[len(separator):])
			if len(text)-len(after) != len(separator)+3 {
				break
			}
			text = after
		}
		break
	}
	return text
}

// bigint returns the number if it is an integer in the range of a BIGINT.
func (n *number) bigint() (int64, bool) {
	fits := n.integer && n.digits <= mantissaDigits
	if n.negative {
		return -int64(n.mantissa), fits && n.mantissa <= 1<<63
	}
	return int64(n.mantissa), fits && n.mantissa < 1<<63
}

// outgrowsDouble reports whether the number, scanned from text, is an integer whose digits a DOUBLE might change.
func (n *number) outgrowsDouble(text string) bool {
	const safeDigits = 15
	if !n.integer || n.digits <= safeDigits || n.digits <= mantissaDigits && n.mantissa <= 1<<53 {
		return false
	}
	return n.digits-(len(text)-len(strings.TrimRight(text, "0"))) > safeDigits
}

// double returns the float nearest to the number, which was scanned from text.
func (n *number) double(text string) float64 {
	const exactPowers = 22
	// Where both operands are exact, one operation rounds correctly.
	exact := n.digits <= mantissaDigits && n.mantissa <= 1<<53 && max(n.exponent, -n.exponent) <= exactPowers
	var value float64
	switch {
	case n.infinite:
		value = math.Inf(1)
	case exact && n.exponent < 0:
		value = float64(n.mantissa) / math.Pow10(-n.exponent)
	case exact:
		value = float64(n.mantissa) * math.Pow10(n.exponent)
	default:
		plain := make([]byte, 0, 64)
		for i := 0; i < len(text) && text[i]|0x20 != 'e'; i++ {
			if isDigit(text[i]) {
				plain = append(plain, text[i])
			}
		}
		plain = strconv.AppendInt(append(plain, 'e'), int64(n.exponent), 10)
		value, _ = strconv.ParseFloat(string(plain), 64) // out of range is infinite
	}
	if n.negative {
		return -value
	}
	return value
}
