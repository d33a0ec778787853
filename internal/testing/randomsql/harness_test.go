package randomsql

import (
	"cmp"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first world")
	scale     = flag.Int("scale", 1, "how many times the usual number of cells a world has")
	rounds    = flag.Int("rounds", 1, "how many times the usual number of worlds to try")
)

const smallWorld, largeWorld = 100, 1500

// eachWorld runs a test in some worlds, side by side. Half have model calendars.
// Under -short it takes a third of them.
func eachWorld(t *testing.T, worlds, cells int, test func(t *testing.T, w *World, seed uint64)) {
	if worlds *= *rounds; testing.Short() {
		worlds = (worlds + 2) / 3
	}
	t.Run("seed", func(t *testing.T) {
		for n := range uint64(worlds) {
			t.Run(fmt.Sprint(*firstSeed+n), func(t *testing.T) {
				t.Parallel()
				seed := *firstSeed + n
				w := NewWorld(seed, cells**scale)
				w.SetCalendar([]calendar.Calendar{calendar.Proleptic, calendar.Day360, calendar.Proleptic, calendar.NoLeap}[seed%4])
				test(t, w, seed)
			})
		}
	})
}

func open(t *testing.T, w *World, format string, seed uint64, options ravel.Options) *ravel.Engine {
	t.Helper()
	engine, err := w.Open(t.Context(), format, seed, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	return engine
}

func rowsOf(t *testing.T, engine *ravel.Engine, knobs statement.Knobs, sql string) []Row {
	t.Helper()
	knobs.Verify = true
	rows, _, err := Run(caller.WithKnobs(t.Context(), knobs), engine, sql)
	if err != nil {
		t.Fatalf("%s\n%v", sql, err)
	}
	return rows
}

// compareRows takes numbers that differ only by rounding as equal.
func compareRows(a, b Row) int {
	return slices.CompareFunc(a, b, func(a, b any) int {
		x, aIsNumber := a.(float64)
		y, bIsNumber := b.(float64)
		switch {
		case a == b || aIsNumber && bIsNumber && math.Abs(x-y) <= 1e-6*max(1, math.Abs(y)):
			return 0
		case aIsNumber && bIsNumber:
			return cmp.Compare(x, y)
		default:
			return cmp.Compare(fmt.Sprintf("%T%[1]v", a), fmt.Sprintf("%T%[1]v", b))
		}
	})
}

// difference returns nil if two answers are the same. It may reorder them.
func difference(got, want []Row, ordered bool) error {
	if !ordered {
		slices.SortFunc(got, compareRows)
		slices.SortFunc(want, compareRows)
	}
	for i := range min(len(got), len(want)) {
		if compareRows(got[i], want[i]) != 0 {
			return fmt.Errorf("of %d and %d rows, row %d is %v, want %v", len(got), len(want), i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("got %d rows, want %d", len(got), len(want))
	}
	return nil
}

// tally counts the ways in which operators ran, to show that a test reaches them.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (y *tally) add(what string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.counts[what]++
}

// check runs a query, and compares its rows with those wanted.
func (y *tally) check(t *testing.T, engine *ravel.Engine, knobs statement.Knobs, q Query, want []Row) error {
	knobs.Verify = true
	got, profile, err := Run(caller.WithKnobs(t.Context(), knobs), engine, q.SQL)
	if err != nil {
		return err
	}
	for _, operator := range profile.Operators {
		if operator.BytesSpilled > 0 {
			y.add(operator.Name + " spilled")
		}
		if strings.Contains(operator.Detail, "from its tail") {
			y.add(operator.Name + " tails")
		}
		if byPositions.MatchString(operator.Name + " " + operator.Detail) {
			y.add(operator.Name + " by positions")
		}
		if operator.Strategy != "" && operator.RowsOut > 0 {
			y.add(operator.Name + " " + operator.Strategy)
		}
	}
	if err := difference(got, want, q.Ordered); err != nil {
		return fmt.Errorf("%w\n%s", err, profile)
	}
	return nil
}

// byPositions matches an operator in whose keys positions stand for a place.
var byPositions = regexp.MustCompile(`^(Window|Join) .*#|^Aggregate .*` + placeName + `\).*#`)

func (y *tally) require(t *testing.T, wanted ...string) {
	if t.Log(y.counts); testing.Short() {
		return // a part of the worlds need not have everything
	}
	for _, what := range wanted {
		if y.counts[what] == 0 {
			t.Errorf("no query had %q", what)
		}
	}
}

// without returns knobs that switch off each rule so many times in 100, and the list that they add those to.
func without(d dice, percent int) (statement.Knobs, *[]string) {
	salt, skipped := d.Uint32(), new([]string)
	return statement.Knobs{SkipRule: func(name string) bool {
		skip := newDice(uint64(salt), uint64(crc32.ChecksumIEEE([]byte(name)))).percent(percent)
		if *scale > 1 && name == "join_keys" { // nested loops would take hours
			return false
		}
		if skip {
			*skipped = append(*skipped, name)
		}
		return skip
	}}, skipped
}
