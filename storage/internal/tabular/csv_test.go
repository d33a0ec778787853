package tabular_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ravelsql/ravel/internal/data/vec"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func wide(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

const clean = "id,name,depth,day\n007,Zürich,1234.5,2020-01-31\n010,Bern,,2020-02-01\n"

func spellings() map[string]string {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	return map[string]string{
		"clean":               clean,
		"no last line end":    strings.TrimSpace(clean),
		"semicolons":          with(",", ";", "1234.5", "1.234,5"),
		"tabs":                with(",", "\t"),
		"pipes":               with(",", "|"),
		"byte-order mark":     "\ufeff" + clean,
		"CRLF":                with("\n", "\r\n"),
		"CR":                  with("\n", "\r"),
		"doubled CR":          with("\n", "\r\r\n"),
		"UTF-16":              wide(clean),
		"Windows-1252":        with("ü", "\xfc"),
		"gzip":                gzipped(clean),
		"gzip of UTF-16":      gzipped(wide(clean)),
		"declared":            "sep=^\n" + with(",", "^"),
		"blank rows":          "\n" + with("\n", "\n,,,\n \n"),
		"comments":            "# one, \"two\n#a,b,c,d\n" + clean + "# end\n",
		"commented header":    "# depths\n# " + clean,
		"title":               "Depths, by station\nExported today\n\n" + clean,
		"padded title":        "Depths,,,\nExported:,2020-03-01,,\n,,,\n" + clean,
		"units":               with("day\n", "day\n,,m,UTC\n"),
		"trailing everywhere": with("\n", ",\n"),
		"trailing on values":  with("31\n", "31,\n", "01\n", "01,\n"),
		"trailing on header":  with("day\n", "day,,\n"),
		"padded":              with(",", " ,\t", "Bern", "Bern\u00a0"),
		"quoted":              `"` + strings.TrimSuffix(with(",", `", "`, "\n", "\"\n\""), `"`),
		"NA":                  with(",,", ",n/a,"),
		"thousands":           with("1234.5", `"1,234.5"`),
		"narrow thousands":    with("1234.5", "1\u202f234.5"),
		"day first":           with("2020-01-31", "31/01/2020", "2020-02-01", "1/2/2020"),
		"month first":         with("2020-01-31", "1/31/20", "2020-02-01", "2/1/20"),
		"month names":         with("2020-01-31", `"Friday, January 31st, 2020"`, "2020-02-01", "01-FEB-2020"),
	}
}

func TestEverySpellingReadsAsTheCleanFile(t *testing.T) {
	for name, text := range spellings() {
		t.Run(name, func(t *testing.T) {
			expect(t, mustOpen(t, text), "id VARCHAR: 007|010; name VARCHAR: Zürich|Bern; depth DOUBLE: 1234.5|NULL; day DATE: 2020-01-31|2020-02-01")
		})
	}
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ text, options, want string }{
		{"a,a,,a_1\n1,2,3,4", "", "a BIGINT: 1; a_2 BIGINT: 2; column2 BIGINT: 3; a_1 BIGINT: 4"},
		{",a\n0,x\n1,y", "", "column0 BIGINT: 0|1; a VARCHAR: x|y"},
		{"a,b", "", "a VARCHAR: ; b VARCHAR: "},
		{"x,1\ny,2", "", "column0 VARCHAR: x|y; column1 BIGINT: 1|2"},
		{"x,1\ny,2", "header=true", "x VARCHAR: y; 1 BIGINT: 2"},
		{"x,u\ny,v", "header=false", "column0 VARCHAR: x|y; column1 VARCHAR: u|v"},
		{"land,1990,2000\nUS,1,2", "", "land VARCHAR: US; 1990 BIGINT: 1; 2000 BIGINT: 2"},
		{"a,b\n1,\n2,\n3,4", "", "a BIGINT: 1|2|3; b BIGINT: NULL|NULL|4"},
		{"a,\nx,\ny,z", "", "a VARCHAR: x|y; column1 VARCHAR: NULL|z"},
		{"k,v,w\nx,-,-\ny,1,2", "", "k VARCHAR: x|y; v BIGINT: NULL|1; w BIGINT: NULL|2"},
		{"k,v\na,b\n1,2", "skip=1", "a BIGINT: 1; b BIGINT: 2"},
		{"a,b\n\"x\r\n\"\"y\"\"\",5\" disk", "", "a VARCHAR: x\n\"y\"; b VARCHAR: 5\" disk"},
		{"a,b\n#f00,1\n#0f0,2", "", "a VARCHAR: #f00|#0f0; b BIGINT: 1|2"},
		{" a  b\n 1 \t2 \n", "delimiter=space", "a BIGINT: 1; b BIGINT: 2"},
		{"v\n1,5\n2,25\n3", "", "v DOUBLE: 1.5|2.25|3.0"},
		{"v\nParis\nRome\nWashington, DC", "", "v VARCHAR: Paris|Rome|Washington, DC"},
		{"v\n1\n\"\"\n\n2", "", "v BIGINT: 1|NULL|2"},
		{"v\n-9223372036854775808\n9223372036854775807", "", "v BIGINT: -9223372036854775808|9223372036854775807"},
		{"v\n1\n9223372036854775808", "", "v VARCHAR: 1|9223372036854775808"},
		{"v\n0.5\n9007199254740993", "", "v VARCHAR: 0.5|9007199254740993"},
		{"v\n1e3\n-inf\nNaN\n.5\n\u22122.", "", "v DOUBLE: 1000.0|-inf|NULL|0.5|-2.0"},
		{"v\n192.168.100.200\n10.100.100.100", "", "v VARCHAR: 192.168.100.200|10.100.100.100"},
		{"v\n1.2.10\n1.3.11", "", "v VARCHAR: 1.2.10|1.3.11"},
		{"v\n1.234", "", "v DOUBLE: 1.234"},
		{"v;w\n1.234;0,5", "", "v BIGINT: 1234; w DOUBLE: 0.5"},
		{"v;w\n1,234;x", "decimal=,", "v DOUBLE: 1.234; w VARCHAR: x"},
		{"v;w\n1,234;x", "decimal=.", "v BIGINT: 1234; w VARCHAR: x"},
		{"v\nTRUE\nfalse\nNA", "", "v BOOLEAN: true|false|NULL"},
		{"v\nNA\nZA", "", "v VARCHAR: NA|ZA"},
		{"\"v\"\nNA\n\"ZA\"", "", "v VARCHAR: NULL|ZA"},
		{"v,w\n-999,NA\n1,x", "null=-999,NA", "v BIGINT: NULL|1; w VARCHAR: NULL|x"},
		{"v\n2020-01-01 23:59\n2020-01-01T01:02:03Z\n2020-01-01 24:00", "", "v TIMESTAMP: 2020-01-01 23:59:00|2020-01-01 01:02:03|2020-01-02 00:00:00"},
		{"v\n01.02.2020", "", "v DATE: 2020-02-01"},
		{"v\n01/02/2020", "date_order=mdy", "v DATE: 2020-01-02"},
		{"v,w\n01/02/2020,13/02/2020", "", "v DATE: 2020-02-01; w DATE: 2020-02-13"},
		{"v\n2020-01-01\n2020-01-01T00:30:00.5+01:00\n1/13/2020 12:05 AM\n20200102T030405Z\n2 Jan 2020 1:00pm", "",
			"v TIMESTAMP: 2020-01-01 00:00:00|2019-12-31 23:30:00.5|2020-01-13 00:05:00|2020-01-02 03:04:05|2020-01-02 13:00:00"},
		{"a,b,c\n01,20200131,y", "types=a:BIGINT, b DATE, c=bool", "a BIGINT: 1; b DATE: 2020-01-31; c BOOLEAN: true"},
		{"a,b\n1.50,NA", "types=VARCHAR", "a VARCHAR: 1.50; b VARCHAR: NA"},
		{"v\n\xcc\xe8\xf0", "encoding=windows-1251", "v VARCHAR: Мир"},
	} {
		t.Run(c.text, func(t *testing.T) {
			dataset, err := open(c.options, c.text)
			if err != nil {
				t.Fatal(err)
			}
			expect(t, dataset, c.want)
		})
	}
}

func TestMessagesNameTheLineAndTheFix(t *testing.T) {
	for _, c := range []struct{ text, options, want string }{
		{"v\n01/01/2020\n01/02/2020", "", `line 3: "01/02/2020" in column "v" is ambiguous: it can have the day or the month first; set the option date_order`},
		{"v,w\n\"1,234\",x", "", `line 2: "1,234" in column "v" is ambiguous: it can have a decimal mark or a thousands separator; set the option decimal`},
		{"v;w\n1.234;x", "", `"1.234" in column "v" is ambiguous`},
		{"a,b\n\"x\ny\",2\n3\n", "", `line 4: the row "3" has 1 value, but the table has 2 columns`},
		{"a,b\r1,2\r3,4,5\r6,7", "", "line 3: the row"},
		{"a,b,c\n1,2\n3,4\n5,6", "", "line 2: the row"},
		{"a,b\nx,y,z\nu,v,w", "", "line 2: the row"},
		{"a,b\n1,2\n3,\"x\n4,5", "", "line 3: a quote is opened and never closed"},
		{"v\n,2\n\"", "", "line 3: a quote is opened and never closed"},
		{"a,b\n1,2\n3,\"x\"y", "", "line 3: text follows a closing quote"},
		{"v\n1\n2\nerr", "", `line 4: "err" in column "v" does not fit`},
		{"v\n13/01/2020\n01/13/2020", "", `line 3: "01/13/2020" in column "v" does not fit`},
		{"v\n1\n1.5", "types=v:BIGINT", `line 3: "1.5" in column "v" is not a BIGINT`},
		{"depth\n1", "types=dept:BIGINT", `names a column "dept"`},
		{"Title\na,b\n1,2", "", `line 1: "Title" is left out`},
		{"k,v\na,1\nTotal,1", "", "line 3 looks like a total"},
		{"v\n[m]\n1\n2", "", "line 2 is read as units"},
		{"v\nü\n\xfc", "", "line 3 has the byte 0xfc"},
		{"v\n\xfc", "", "line 2 is not UTF-8, so the file is read as Windows-1252"},
		{wide(clean)[2:], "", "set the option encoding to utf-16le"},
		{gzipped(clean)[:40], "", "incomplete gzip file"},
		{"\x01\x02\x03", "", "is not a Zarr store"},
		{"{\n \"a\": 1}", "", "is JSON"},
		{"\n\n", "", "has no header and no rows"},
	} {
		dataset, err := open(c.options, c.text)
		said := fmt.Sprint(err)
		if err == nil {
			said = fmt.Sprint(dataset.Warnings, dataset.Variables[0].Warnings, dataset.Variables[0].Unsupported)
		}
		if !strings.Contains(said, c.want) {
			t.Errorf("%q: got %s\nwant %s", c.text, said, c.want)
		}
	}
}

func TestTypesComeFromEveryRowOfEveryFile(t *testing.T) {
	dataset := mustOpen(t, "n,day\n1,01/02/2020\n", "day,n\n", "day;n\n01/13/2020;2.5\n")
	expect(t, dataset, "n DOUBLE: 1.0|2.5; day DATE: 2020-01-02|2020-01-13")
	if got, _ := render(dataset.Variables[2]); got != "filename VARCHAR: f0|f2" || !dataset.Variables[2].Hidden {
		t.Errorf("got %s", got)
	}
	if got := mustOpen(t, "n\n"+strings.Repeat("1\n", 400_000)+"007\n").Variables[0].Type.String(); got != "VARCHAR" {
		t.Errorf("a code in the last block gives %s", got)
	}
	if _, err := open("", "a,b\n1,2", "a\n1"); err == nil || !strings.Contains(err.Error(), `f0 has a column "b", but f1 does not`) {
		t.Errorf("got %v", err)
	}
}

func TestFloatsAreCorrectlyRounded(t *testing.T) {
	random, texts := rand.New(rand.NewPCG(1, 2)), []string{"v"}
	for range 5000 {
		value := random.NormFloat64() * math.Pow10(random.IntN(60)-30)
		texts = append(texts, strconv.FormatFloat(value, "ef"[random.IntN(2)], 1+random.IntN(20), 64))
	}
	var block vec.Vector
	if err := readBlock(mustOpen(t, strings.Join(texts, "\n")).Variables[0], 0, &block); err != nil {
		t.Fatal(err)
	}
	for i, got := range vec.Values[float64](&block) {
		if want, _ := strconv.ParseFloat(texts[i+1], 64); got != want {
			t.Fatalf("%s is read as %v", texts[i+1], got)
		}
	}
}

// FuzzCSV requires that whatever opens can be read, in the blocks and types that it declared.
func FuzzCSV(f *testing.F) {
	for _, text := range spellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		dataset, err := open("", text)
		if err != nil && strings.HasPrefix(err.Error(), "internal error") {
			t.Fatal(err)
		}
		if err == nil && dataset.Format == "CSV" {
			if _, err := renderAll(dataset); err != nil {
				t.Fatal(err)
			}
		}
	})
}
