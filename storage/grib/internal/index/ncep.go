package index

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ravelsql/ravel/storage/grib/internal/message"
	"github.com/ravelsql/ravel/storage/grib/internal/names"
)

// parseNCEP reads the inventory that wgrib2 prints. The first field's number after a dot is 1:
//
//	message[.field]:offset:d=reference:parameter:level:time:anything else
//	585:413218734:d=2024030100:TMP:2 m above ground:0-6 hour max fcst:ENS=+3
func parseNCEP(text []byte) (lines []line, err error) {
	messages := 0
	for row := range strings.Lines(strings.TrimSpace(string(text))) {
		cells := strings.SplitN(strings.TrimSpace(row)+":", ":", 7)
		if len(cells) < 7 {
			return nil, fmt.Errorf("its line %d is not of an inventory", len(lines)+1)
		}
		var l line
		l.offset, err = strconv.ParseInt(cells[1], 10, 64)
		if len(lines) > 0 && l.offset == lines[len(lines)-1].offset {
			l.ordinal = lines[len(lines)-1].ordinal + 1
		} else {
			messages++
		}
		if number := strconv.Itoa(messages); err != nil || cells[0] != fmt.Sprint(number, ".", l.ordinal+1) && (cells[0] != number || l.ordinal > 0) {
			return nil, fmt.Errorf("its line %d is out of order", len(lines)+1)
		}
		l.phrases = []phrase{parameter(cells[3]), level(cells[4]), timing(cells[2], cells[5]), variant(strings.Trim(cells[6], ":"), cells[5])}
		lines = append(lines, l)
	}
	return lines, nil
}

func parameter(words string) phrase {
	code, known := names.Abbreviated(words)
	if !known {
		return phrase{"parameter " + words, func(p, example *message.Product) { p.Code = example.Code }}
	}
	return phrase{"", func(p, _ *message.Product) {
		p.Code.Discipline, p.Code.Category, p.Code.Number = code.Discipline, code.Category, code.Number
	}}
}

func level(words string) phrase {
	if l, ok := parseLevel(words); ok {
		return phrase{"", func(p, _ *message.Product) { p.Level = l }}
	}
	return phrase{"level " + words, func(p, example *message.Product) { p.Level = example.Level }}
}

func parseLevel(words string) (l message.Level, ok bool) {
	l.SecondType = names.NoSurface
	if l.Type, ok = map[string]int{
		"surface": 1, "cloud base": 2, "cloud top": 3, "0C isotherm": 4, "max wind": 6, "tropopause": 7, "top of atmosphere": 8,
		"entire atmosphere": 10, "mean sea level": 101, "entire atmosphere (considered as a single layer)": 200,
		"highest tropospheric freezing level": 204, "boundary layer cloud layer": 211, "low cloud bottom level": 212,
		"low cloud top level": 213, "low cloud layer": 214, "cloud ceiling": 215, "planetary boundary layer": 220,
		"middle cloud bottom level": 222, "middle cloud top level": 223, "middle cloud layer": 224, "high cloud bottom level": 232,
		"high cloud top level": 233, "high cloud layer": 234, "convective cloud bottom level": 242, "convective cloud top level": 243,
		"convective cloud layer": 244,
	}[words]; ok {
		return l, true
	}
	numbers, kind, _ := strings.Cut(words, " ")
	l.Type, ok = map[string]int{
		"mb": 100, "m above mean sea level": 102, "m above ground": 103, "sigma level": 104, "sigma layer": 104, "hybrid level": 105,
		"m below ground": 106, "K isentropic level": 107, "mb above ground": 108, "in sequence": 241,
	}[kind]
	exponent := ""
	if strings.HasPrefix(kind, "mb") {
		exponent = "e2"
	}
	first, second, layer := strings.Cut(numbers, "-")
	var err error
	if l.Value, err = strconv.ParseFloat(first+exponent, 64); err == nil && layer {
		l.SecondType = l.Type
		l.Second, err = strconv.ParseFloat(second+exponent, 64)
	}
	return l, ok && err == nil && l.Value < 1e9 && l.Second < 1e9
}

func timing(date, words string) phrase {
	digits := strings.TrimPrefix(date, "d=")
	reference, err := time.Parse("20060102150405"[:min(len(digits), 14)], digits)
	// wgrib2 rounds a date to its hour, so the first message's minutes stand for those of the rest.
	if t, ok := parseTiming(words); ok && err == nil && len(digits) >= 10 {
		return phrase{"", func(p, _ *message.Product) {
			if p.Timing = t; len(digits) > 10 || p.Reference/3600 != reference.Unix()/3600 {
				p.Reference = reference.Unix()
			}
		}}
	}
	return phrase{"time " + date + words, func(p, example *message.Product) { p.Reference, p.Timing = example.Reference, example.Timing }}
}

// parseTiming reads "anl", "6 hour fcst" and "0-6 hour acc fcst".
func parseTiming(text string) (t message.Timing, ok bool) {
	words := strings.Fields(text)
	if len(words) < 3 || len(words) > 4 || words[len(words)-1] != "fcst" {
		return t, text == "anl"
	}
	unit := map[string]int64{"min": 60, "hour": 3600, "day": 86400}[words[1]]
	from, to, interval := strings.Cut(words[0], "-")
	start, err := strconv.ParseInt(from, 10, 24)
	if t.Step = start * unit; !interval {
		return t, unit > 0 && err == nil && len(words) == 3
	}
	end, endErr := strconv.ParseInt(to, 10, 24)
	process := slices.Index([]string{"ave", "acc", "max", "min"}, words[2])
	if unit == 0 || err != nil || endErr != nil || process < 0 {
		return t, false
	}
	return message.Timing{Step: end * unit, Statistic: names.Statistic(process), Process: process, Period: (end - start) * unit}, true
}

// variant always takes an example, but one serves all the plain fields of a file. The time can speak of an error.
func variant(words, time string) phrase {
	return phrase{fmt.Sprint("variant ", words, strings.Contains(time, "err")), func(p, example *message.Product) { p.Variant = example.Variant }}
}
