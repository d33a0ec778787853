package randomsql

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// expand fills in a template for a kind, with expressions of at most a depth. In a template:
//
//	@i @f @s …   an expression of the kind with that letter
//	@n           an exact number
//	@=           an expression of the template's own kind
//	@k           a count from 1 to 4
//	@1 @2 …      the first, the second, … of those again
//	⟨a¦b⟩        a or b, at random
func (g *Generator) expand(template string, k kind, s scope, depth int) string {
	template = choices().ReplaceAllStringFunc(template, func(choice string) string {
		return pick(g.dice, strings.Split(strings.Trim(choice, "⟨⟩"), "¦"))
	})
	parts := strings.Split(template, "@")
	var earlier []string
	for i, part := range parts[1:] {
		var filled string
		switch letter := part[0]; {
		case letter >= '1' && letter <= '9':
			parts[i+1] = earlier[letter-'1'] + part[1:]
			continue
		case letter == 'k':
			filled = fmt.Sprint(g.between(1, 4))
		case letter == 'n':
			filled = g.expr(pick(g.dice, []kind{integer, float}), s, depth)
		case letter == '=':
			filled = g.expr(k, s, depth)
		default:
			filled = g.expr(kind(letter), s, depth)
		}
		parts[i+1], earlier = filled+part[1:], append(earlier, filled)
	}
	return strings.Join(parts, "")
}

var choices = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("⟨[^⟩]*⟩") })

// spelled marks what DuckDB lacks, or refuses, with another way to say it. Such marks nest.
func spelled(ravel, duckdb string) string { return "«" + ravel + "‖" + duckdb + "»" }

// spellings returns marked text as Ravel is given it, and as DuckDB is.
func spellings(marked string) (ravel, duckdb string) {
	var texts [2]strings.Builder
	var sides []int   // within each mark that is open
	var inside [2]int // how many of those are on each side
	for _, r := range marked {
		switch last := len(sides) - 1; r {
		case '«':
			sides = append(sides, 0)
			inside[0]++
		case '‖':
			sides[last], inside = 1, [2]int{inside[0] - 1, inside[1] + 1}
		case '»':
			sides = sides[:last]
			inside[1]--
		default:
			for side := range texts {
				if inside[1-side] == 0 {
					texts[side].WriteRune(r)
				}
			}
		}
	}
	return texts[0].String(), texts[1].String()
}

func forRavel(marked string) string {
	ravel, _ := spellings(marked)
	return ravel
}
