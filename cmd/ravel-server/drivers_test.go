package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

// driver returns where .ci/server has installed a client.
func driver(t *testing.T, variable string) string {
	if os.Getenv(variable) == "" {
		t.Skip(variable, "is not set; .ci/server runs this test")
	}
	return os.Getenv(variable)
}

// runClient runs a program with a server's address and token as its last arguments, and returns what it prints.
func runClient(t *testing.T, input []byte, program string, args ...string) []byte {
	s := startWith(t, configure(t, "sesame"), nil)
	cmd, errs := exec.CommandContext(t.Context(), program, append(args, s.address, "sesame")...), new(bytes.Buffer)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), errs
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, errs)
	}
	waitFor(t, "sessions and queries to end", func() bool { return s.openSessions() == 0 && s.gate.count() == 0 })
	return output
}

// answer is what testdata/adbc_answers.py got for a query.
type answer struct {
	Arrow []byte
	Error string
}

func (a answer) check(c golden.Case) error {
	message, _, _ := strings.Cut(a.Error, "\n")
	if c.Error != nil && c.Error.MatchString(message) {
		return nil
	}
	if c.Error != nil || a.Error != "" {
		return errors.New("got the error: " + a.Error)
	}
	reader, err := ipc.NewReader(bytes.NewReader(a.Arrow))
	if err != nil {
		return err
	}
	defer reader.Release()
	rows, err := golden.Rows(reader)
	if err != nil {
		return err
	}
	return golden.Compare(rows, c.Rows, c.Ordered)
}

func TestGoldenQueriesThroughADBC(t *testing.T) {
	python := driver(t, "RAVEL_TEST_ADBC_PYTHON")
	for _, extension := range []arrow.ExtensionType{arrowconv.NewCalendarType(calendar.Proleptic), arrowconv.NewGeometryType()} {
		must(t, arrow.RegisterExtensionType(extension))
		t.Cleanup(func() { _ = arrow.UnregisterExtensionType(extension.ExtensionName()) })
	}
	cases, err := golden.Load(testdata)
	must(t, err)
	var queries []string
	for _, c := range cases {
		queries = append(queries, c.SQL)
	}
	input, err := json.Marshal(queries)
	must(t, err)
	var answers []answer
	must(t, json.Unmarshal(runClient(t, input, python, "testdata/adbc_answers.py"), &answers))
	if len(answers) != len(cases) || len(cases) == 0 {
		t.Fatalf("got %d answers to %d queries", len(answers), len(cases))
	}
	for i, c := range cases {
		if c.Error != nil && c.Error.String() == "AllowPaths" { // advice that a client could not follow
			c.Error = regexp.MustCompile("may not name paths in this session")
		}
		if err := answers[i].check(c); err != nil {
			t.Errorf("%s: %s\n%v", c.Name, c.SQL, err)
		}
	}
	t.Log(len(cases), "queries")
}

func TestADBC(t *testing.T) {
	runClient(t, nil, driver(t, "RAVEL_TEST_ADBC_PYTHON"), "testdata/adbc_checks.py")
}

func TestJDBC(t *testing.T) {
	runClient(t, nil, "java", "--add-opens=java.base/java.nio=ALL-UNNAMED", "-Duser.timezone=UTC", "-XX:TieredStopAtLevel=1",
		"--class-path", driver(t, "RAVEL_TEST_JDBC_JAR"), "testdata/JdbcChecks.java")
}
