package randomsql

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/function"
)

func TestEveryFunctionHasATemplate(t *testing.T) {
	all := gregorianTemplates()
	for _, k := range []kind{integer, float, rough, boolean, text, instant, duration} {
		all = slices.Concat(all, templates(k), rareTemplates(k), aggregates(k), rareAggregates(k), orderedAggregates(k))
	}
	words := regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(strings.Join(all, " ")), -1)
	words = append(words, "regr_count") // Generator.aggregate has it
	for _, name := range slices.Concat(function.Names(), aggregate.Names()) {
		if isWord := name[0] >= 'a' && name[0] <= 'z' && !strings.Contains(name, " "); isWord && !slices.Contains(words, name) {
			t.Errorf("no template has %s", name)
		}
	}
}
