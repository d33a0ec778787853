package ravel_test

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

var update = flag.Bool("update", false, "rewrite testdata/plans.txt")

func runGolden(t *testing.T, name, format string, threads int, knobs statement.Knobs) {
	knobs.Verify = true
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		engine, ctx := enginetest.Fixtures(t, format, ravel.Options{Threads: threads}), caller.WithKnobs(t.Context(), knobs)
		for _, c := range enginetest.Cases(t) {
			rows, err := enginetest.Rows(ctx, engine, c.SQL)
			if c.Error != nil {
				if err == nil || !c.Error.MatchString(strings.Split(err.Error(), "\n")[0]) {
					t.Errorf("%s: got the error %v, want one that matches %v", c.Name, err, c.Error)
				}
				continue
			}
			if err == nil {
				err = golden.Compare(rows, c.Rows, c.Ordered)
			}
			if err != nil {
				t.Errorf("%s: %s\n%v", c.Name, c.SQL, err)
			}
		}
	})
}

// ruleNames learns the planner's rules, and the shortcuts, by watching a query ask about each.
func ruleNames(t *testing.T) (names []string) {
	ctx := caller.WithKnobs(t.Context(), statement.Knobs{SkipRule: func(name string) bool {
		names = append(names, name)
		return false
	}})
	if _, err := enginetest.Rows(ctx, ravel.New(ravel.Options{}), "SELECT 1"); err != nil || len(names) == 0 {
		t.Fatalf("found the rules %v: %v", names, err)
	}
	return names
}

func TestGoldenQueries(t *testing.T) {
	for _, format := range golden.Formats() {
		runGolden(t, format, format, 4, statement.Knobs{})
		runGolden(t, format+" in tiny batches", format, 3, statement.Knobs{BatchCells: 3})
	}
	runGolden(t, "one thread", "zarr2", 1, statement.Knobs{})
	runGolden(t, "no rules", "zarr2", 2, statement.Knobs{SkipRule: func(string) bool { return true }})
	if testing.Short() {
		return
	}
	for _, rule := range ruleNames(t) {
		runGolden(t, "without "+rule, "zarr2", 2, statement.Knobs{BatchCells: 50, SkipRule: func(name string) bool { return name == rule }})
	}
}

// The plans are Ravel's own output, kept so that a change to one is seen in review.
func TestGoldenPlans(t *testing.T) {
	const path = "testdata/plans.txt"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	engine, cases := enginetest.Fixtures(t, "zarr2", ravel.Options{}), strings.Split(strings.TrimSpace(string(text)), "\n\n")
	for i, want := range cases {
		sql, _, _ := strings.Cut(want, "\n----")
		lines, err := enginetest.Rows(t.Context(), engine, "EXPLAIN "+sql)
		if cases[i] = sql + "\n----\n" + strings.Join(lines, "\n"); err != nil || cases[i] != want && !*update {
			t.Errorf("got %v\n%s\nwant\n%s", err, cases[i], want)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(cases, "\n\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRecipesAreGoldenCases(t *testing.T) {
	cases := enginetest.Cases(t)
	for _, page := range []string{"cookbook", "from-xarray-and-cdo"} {
		text, err := os.ReadFile("docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		recipes := regexp.MustCompile("(?s)```sql\n(.*?)\n```").FindAllStringSubmatch(string(text), -1)
		if len(recipes) == 0 {
			t.Fatalf("%s has no queries", page)
		}
		for _, recipe := range recipes {
			if !slices.ContainsFunc(cases, func(c golden.Case) bool { return strings.Split(c.SQL, "\n-- as:")[0] == recipe[1] }) {
				t.Errorf("not in testdata/golden/%s.sql:\n%s", page, recipe[1])
			}
		}
	}
}
