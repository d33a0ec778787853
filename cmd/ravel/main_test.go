package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
)

const (
	airFile    = "../../testdata/fixtures/classic/air.nc"
	day360File = "../../testdata/fixtures/classic/day360.nc"
	// asCommand makes the test binary the command itself, for tests of signals, pipes and terminals.
	asCommand = "RAVEL_TEST_AS_COMMAND"
	// endless has more rows than any test will wait for.
	endless = "air a, air b, air c, air d, air e"
)

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func subprocess(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asCommand+"=1", "TERM=xterm", "RAVEL_HISTORY=")
	return cmd
}

type outcome struct {
	status    int
	out, errs string
}

func invoke(t *testing.T, input string, args ...string) outcome {
	t.Helper()
	var out, errs bytes.Buffer
	streams := console{in: strings.NewReader(input), out: &out, errs: &errs}
	status := streams.exitStatus(run(t.Context(), args, streams))
	return outcome{status, out.String(), errs.String()}
}

func TestOutput(t *testing.T) {
	for name, c := range map[string]struct {
		input string
		args  []string
		want  string
	}{
		"table":          {"", []string{"SELECT 12 AS n, 'x' AS word"}, " n │ word\n───┼─────\n12 │ x\n(1 row)\n"},
		"standard input": {"SELECT 1 AS a; -- one\nSELECT 2 AS b", []string{"-f", "csv"}, "a\n1\nb\n2\n"},
		"no columns":     {"", []string{"-f", "JSONL", "CREATE VIEW v AS SELECT 1 AS a; FROM v"}, "{\"a\":1}\n"},
		"comment first":  {"", []string{"-fcsv", "-- one\nSELECT 1 AS a"}, "a\n1\n"},
		"flags last":     {"", []string{"SELECT 1 AS a", "--format=csv", "--threads", "1"}, "a\n1\n"},
		"verbatim":       {"", []string{"-fcsv", "--verbatim", "SELECT '=A1' AS a"}, "a\n=A1\n"},
		"parameters": {
			"", []string{"-fjsonl", "--param=-1", "--param=2.5", "--param='007'", "--param=null", "--param=true", "--param=inf", "SELECT $1 a, $2 b, $3 c, $4 d, $5 e, $6 f"},
			`{"a":-1,"b":2.5,"c":"007","d":null,"e":true,"f":"inf"}` + "\n",
		},
		"source argument": {"SELECT COUNT(*) > 0 AS a FROM air", []string{"-fcsv", airFile}, "a\ntrue\n"},
		"options": {
			"", []string{
				"-fcsv", "-t", "raw=" + airFile, airFile, "--option", "air.decode_times=true", "--option", "decode_times=false",
				"SELECT typeof(air.time) = 'TIMESTAMP' AS a, typeof(raw.time) = 'TIMESTAMP' AS b FROM air, raw LIMIT 1",
			},
			"a,b\ntrue,false\n",
		},
		"calendar": {"", []string{"-fcsv", day360File, "SELECT date_trunc('year', MIN(time)) + INTERVAL '59 days' AS t FROM day360"}, "t\n2000-02-30 00:00:00\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if got, want := invoke(t, c.input, c.args...), (outcome{out: c.want}); got != want {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestStatusesAndMessages(t *testing.T) {
	for _, c := range []struct {
		args    []string
		status  int
		message string
	}{
		{[]string{"-fcsv", "SELECT '=A1', '@x'"}, succeeded, "--verbatim"},
		{[]string{"SELECT 1 +"}, failed, "line 1"},
		{[]string{airFile, "SELECT airr FROM air"}, failed, `did you mean "air"`},
		{[]string{"FROM 'absent.zarr'"}, failed, "absent.zarr"},
		{[]string{"absent.nc", "SELECT 1"}, failed, "absent.nc"},
		{[]string{"FROM '\x1b[2J.nc'"}, failed, `\x1b[2J.nc`},
		{[]string{airFile, "--option", "colour=red", "SELECT 1"}, failed, `"colour"`},
		{[]string{"-fparquet", "SELECT 1; SELECT 2"}, failed, "holds one result"},
		{nil, wrongUsage, "there is no SQL"},
		{[]string{"--nonsense"}, wrongUsage, "--nonsense"},
		{[]string{"-f", "xml", "SELECT 1"}, wrongUsage, `no format "xml"`},
		{[]string{"--threads", "0", "SELECT 1"}, wrongUsage, "--threads"},
		{[]string{"--memory-limit", "lots", "SELECT 1"}, wrongUsage, "256MB"},
		{[]string{"--temp-dir", airFile, "SELECT 1"}, wrongUsage, "not a folder"},
		{[]string{"-t", airFile, "SELECT 1"}, wrongUsage, "NAME=SOURCE"},
		{[]string{airFile, airFile, "SELECT 1"}, wrongUsage, `two sources are named "air"`},
		{[]string{"SELECT", "1"}, wrongUsage, "as one argument"},
		{[]string{"query.sql"}, wrongUsage, "ravel < query.sql"},
		{[]string{"--option", "mask=false", "FROM 'a.nc'"}, wrongUsage, "read('…', mask = …)"},
		{[]string{airFile, "--option", "mask", "SELECT 1"}, wrongUsage, "NAME=VALUE"},
		{[]string{airFile, "--option", "sea.mask=false", "SELECT 1"}, wrongUsage, `no source is named "sea"`},
	} {
		got := invoke(t, "", c.args...)
		if got.status != c.status || !strings.Contains(got.errs, c.message) || c.status == wrongUsage && got.out != "" {
			t.Errorf("%q: got %+v, want status %d and %q", c.args, got, c.status, c.message)
		}
	}
}

func TestPlainText(t *testing.T) {
	for prefix, args := range map[string][]string{
		"Ravel runs SQL": {"--help"},
		"ravel ":         {"--version"},
		"Project":        {airFile, "EXPLAIN SELECT air + 1 FROM air"},
	} {
		if got := invoke(t, "", args...); got.status != succeeded || !strings.HasPrefix(got.out, prefix) {
			t.Errorf("%q: got %+v", args, got)
		}
	}
}

func TestArrowKeepsUnits(t *testing.T) {
	stream, err := ipc.NewReader(strings.NewReader(invoke(t, "", "-farrow", airFile, "SELECT air FROM air").out))
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Release()
	if units, _ := stream.Schema().Field(0).Metadata.GetValue("units"); units == "" || !stream.Next() {
		t.Errorf("got %v and %v", stream.Schema(), stream.Err())
	}
}

func TestStem(t *testing.T) {
	for location, want := range map[string]string{
		"air.nc": "air", "data/air-2020.v2.zarr/": "air_2020_v2", "era5/*.nc": "era5", "sst_*.nc": "sst", "2020.nc": "_2020",
		"a.zarr#group/x": "a", "https://example.com/b.nc?key=1/2": "b", ".": "data", "température.nc": "température",
	} {
		if got := stem(location); got != want {
			t.Errorf("stem(%q) = %q, want %q", location, got, want)
		}
	}
}
