package calendar

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestAgainstCftime(t *testing.T) {
	table, err := os.ReadFile("testdata/cftime.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		cells := strings.Split(line, "\t")
		c, _ := Parse(cells[0])
		instant, _ := strconv.ParseInt(cells[1], 10, 64)
		parsed, _ := c.ParseInstant(cells[2])
		f := c.Fields(instant)
		got := fmt.Sprintf("%s\t%d\t%s\t%d\t%d\t%d\n", c, parsed, c.Format(instant), c.Weekday(instant), c.DayOfYear(instant), c.LastDay(f.Year, f.Month))
		if got != line {
			t.Errorf("got  %swant %s", got, line)
		}
	}
}

// Counting through the labels that exist must give one day after another.
func TestEveryDayFollowsTheLast(t *testing.T) {
	for c := range Day360 + 1 {
		next, _ := c.Instant(Fields{Year: -410, Month: 1, Day: 1})
		for n := -410 * 372; n < 2410*372; n++ {
			year := int(floorDiv(int64(n), 372))
			f := Fields{Year: year, Month: (n-year*372)/31 + 1, Day: (n-year*372)%31 + 1}
			if year == 0 && c.lacksYearZero() {
				continue
			}
			if ceiling, _ := c.Ceiling(f); ceiling != next {
				t.Fatalf("%s: the ceiling of %s is %s", c, f, c.Format(ceiling))
			}
			if instant, ok := c.Instant(f); ok {
				if instant != next || c.Fields(instant) != f {
					t.Fatalf("%s: %s is %d, want %d, and reads back as %s", c, f, instant, next, c.Format(instant))
				}
				next += Day
			}
		}
	}
}

func TestExtremeInstants(t *testing.T) {
	for _, instant := range []int64{math.MinInt64, math.MaxInt64, -1} {
		want := time.UnixMicro(instant).UTC().Format("2006-01-02 15:04:05.999999")
		if got := Proleptic.Format(instant); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAddMonths(t *testing.T) {
	for _, c := range []struct {
		calendar Calendar
		from     string
		months   int64
		want     string
	}{
		{Proleptic, "2020-01-31 06:00:00", 1, "2020-02-29 06:00:00"},
		{NoLeap, "2020-01-31", 1, "2020-02-28 00:00:00"},
		{Day360, "2020-03-30", -13, "2019-02-30 00:00:00"},
		{Standard, "1582-09-10", 1, "1582-10-04 00:00:00"},
		{Julian, "0001-01-01", -1, "-0001-12-01 00:00:00"},
		{AllLeap, "0001-01-01", -1, "0000-12-01 00:00:00"},
		{Proleptic, "2020-01-01", math.MaxInt64, ""},
	} {
		from, _ := c.calendar.ParseInstant(c.from)
		if got, ok := c.calendar.AddMonths(from, c.months); ok != (c.want != "") || ok && c.calendar.Format(got) != c.want {
			t.Errorf("%+v: got %s, %v", c, c.calendar.Format(got), ok)
		}
	}
}

func TestParseInstant(t *testing.T) {
	for text, want := range map[string]string{
		" 2020/1/2 ": "2020-01-02 00:00:00", "2020-01-02T03:04Z": "2020-01-02 03:04:00",
		"1-1-1 0:0:0.0": "0001-01-01 00:00:00", "2020-01-02 03:04:05.1234567": "2020-01-02 03:04:05.123456",
		"2020-01-02 00:00:00.05 -06:30": "2020-01-02 06:30:00.05", "2020-01-02 00:00+0100": "2020-01-01 23:00:00",
		"2020-12-31 24:00:00": "2021-01-01 00:00:00",
		"2021-02-29":          "", "2020-13-01": "", "2020-01": "", "2020-01-02x": "", "2020-01-02 25:00": "", "999999-01-01": "", "": "",
	} {
		if got, ok := Proleptic.ParseInstant(text); ok != (want != "") || ok && Proleptic.Format(got) != want {
			t.Errorf("%q: got %s, %v; want %q", text, Proleptic.Format(got), ok, want)
		}
	}
}

func TestParse(t *testing.T) {
	for name, want := range map[string]Calendar{"Gregorian": Standard, "365_day": NoLeap, "366_DAY": AllLeap, " 360 ": Day360} {
		if got, ok := Parse(name); !ok || got != want {
			t.Errorf("%q: got %s, %v", name, got, ok)
		}
	}
	if _, ok := Parse("none"); ok {
		t.Error("none is not a calendar with dates")
	}
}

func FuzzParseLabel(f *testing.F) {
	f.Add("2000-02-30T01:02:03.5+01:00")
	f.Add("-0001/1/1 UTC")
	f.Fuzz(func(t *testing.T, text string) {
		if label, _, ok := ParseLabel(text); ok {
			if again, _, ok := ParseLabel(label.String()); !ok || again != label {
				t.Errorf("%q reads as %s, and that as %s", text, label, again)
			}
		}
	})
}

func BenchmarkFields(b *testing.B) {
	b.SetBytes(8)
	b.ReportAllocs()
	for instant := int64(0); b.Loop(); instant += Hour {
		Standard.Fields(instant)
	}
}
