package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
)

// TestMain lets the test binary be the command, which saves linking another.
func TestMain(m *testing.M) {
	if os.Getenv("RAVEL_TEST_AS_COMMAND") != "" {
		main()
		return
	}
	m.Run()
}

func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), "RAVEL_TEST_AS_COMMAND=1", "RAVEL_TOKEN=sesame")
	return cmd
}

func TestWrongCommandLines(t *testing.T) {
	for args, want := range map[string]string{
		"":                          "nothing to serve",
		"air.zarr":                  "--table NAME=SOURCE",
		"-t air.zarr":               "--table takes NAME=SOURCE",
		"-t a=x -t a=y":             `two tables are named "a"`,
		"-t a=x --option b.c=d":     `no table is named "b"`,
		"-t a=x --listen 32010":     "HOST:PORT",
		"-t a=x --max-running 0":    "--max-running must be above zero",
		"-t a=x --max-waiting -1":   "cannot be negative",
		"-t a=x --query-memory big": "such as 256MB",
		"-t a=x --tls-key k":        "both --tls-cert and --tls-key",
		"-t a=x --temp-dir nowhere": "not a folder",
	} {
		if _, err := parseFlags(strings.Fields(args), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
	for args, want := range map[string]int{"--help": 0, "--nothing": wrongUsage, "--table a=nowhere.zarr": failed} {
		cmd := command(t, strings.Fields(args)...)
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want || len(output) == 0 {
			t.Errorf("%s: got %v\n%s", args, cmd.ProcessState, output)
		}
	}
}

func TestATablesOwnOptionsWin(t *testing.T) {
	air := fixture("netcdf4/air.nc")
	c, err := parseFlags([]string{"--listen", "127.0.0.1:0", "-t", "raw=" + air, "-t", "decoded=" + air, "--option", "decoded.decode_times=true", "--option", "decode_times=false"}, "")
	must(t, err)
	const sql = "SELECT typeof(raw.time) = 'TIMESTAMP', typeof(decoded.time) = 'TIMESTAMP' FROM raw, decoded LIMIT 1"
	connect(t, startWith(t, c, nil).address).wantRows(t, sql, "false | true")
}

func TestSIGTERMLetsAQueryFinish(t *testing.T) {
	cmd, log := command(t, "--listen", "127.0.0.1:0", "--table", "air="+fixture("netcdf4/air.nc")), new(lockedBuffer)
	cmd.Stderr = log
	must(t, cmd.Start())
	listening := regexp.MustCompile(`listening address=(\S+) `)
	waitFor(t, "the server to listen", func() bool { return listening.MatchString(log.String()) })
	address := listening.FindStringSubmatch(log.String())[1]

	const rows = 5_000_000
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer sesame")
	_, reader, err := connect(t, address).begin(ctx, "FROM range(5000000)")
	must(t, err)
	defer reader.Release()
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	waitFor(t, "new clients to be refused", func() bool {
		_, err := connect(t, address).Execute(ctx, "SELECT 1")
		return isStatus(err, codes.Unavailable, "")
	})
	got := reader.RecordBatch().NumRows()
	for reader.Next() {
		got += reader.RecordBatch().NumRows()
	}
	if err := cmd.Wait(); err != nil || reader.Err() != nil || got != rows {
		t.Errorf("got %d rows and %v, and the server ended with %v:\n%s", got, reader.Err(), err, log)
	}
}
