package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ravelsql/ravel/stats"
)

func runForProfile(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	streams := console{in: strings.NewReader(""), out: &out, errs: &errs}
	status = streams.exitStatus(run(t.Context(), args, streams))
	return status, out.String(), errs.String()
}

func decodeReport(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestProfileFlagsReportOnStandardErrorAndInFiles(t *testing.T) {
	jsonPath, tracePath := filepath.Join(t.TempDir(), "p.json"), filepath.Join(t.TempDir(), "t.json")
	status, stdout, stderr := runForProfile(t, "-f", "csv", "--profile", "--log-partitions", "--profile-json", jsonPath, "--trace", tracePath, "SELECT 1 AS a; SELECT 2 AS b")
	if status != succeeded || strings.Contains(stdout, "Wall time") || strings.Count(stderr, "Wall time") != 2 || strings.Count(stderr, " took ") != 2 {
		t.Fatalf("status %d\n%s%s", status, stdout, stderr)
	}
	var profile stats.Profile
	var trace struct{ TraceEvents []any }
	decodeReport(t, jsonPath, &profile)
	decodeReport(t, tracePath, &trace)
	if profile.SQL != "SELECT 2 AS b" || len(trace.TraceEvents) == 0 {
		t.Errorf("the files are of %q, with %d events", profile.SQL, len(trace.TraceEvents))
	}

	status, _, _ = runForProfile(t, "--profile-json", jsonPath, "SELECT nothing")
	if decodeReport(t, jsonPath, &profile); status != failed || !strings.Contains(profile.Error, "nothing") {
		t.Errorf("a failed query has status %d and the error %q", status, profile.Error)
	}
}

func TestProfileNeverReplacesData(t *testing.T) {
	path := filepath.Join(t.TempDir(), "air.nc")
	if err := os.WriteFile(path, []byte("CDF\x01"), 0o600); err != nil {
		t.Fatal(err)
	}
	status, _, stderr := runForProfile(t, "--trace", path, "SELECT 1")
	if data, _ := os.ReadFile(path); status != wrongUsage || string(data) != "CDF\x01" {
		t.Errorf("status %d, and the file holds %q: %s", status, data, stderr)
	}
}

func TestProgressBarComesLateAndLeavesBeforeResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		bar := &progressBar{terminal: &screen, width: 70}
		after := func(d time.Duration) string {
			time.Sleep(d)
			synctest.Wait()
			bar.mu.Lock()
			defer bar.mu.Unlock()
			defer screen.Reset()
			return screen.String()
		}
		bar.start()
		bar.update(stats.Progress{Elapsed: 2 * time.Second, ChunksDone: 25, ChunksExpected: 100, BytesRead: 300e6})
		if early := after(499 * time.Millisecond); early != "" {
			t.Errorf("before half a second: %q", early)
		}
		if got, want := strings.Trim(after(time.Millisecond), "\r "), "█████░░░░░░░░░░░░░░░  25%  25 of 100 chunks, 150 MB/s, 6s left"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		_, _ = bar.guard(&screen).Write([]byte("result"))
		if got, want := after(time.Minute), "\r"+strings.Repeat(" ", 70)+"\rresult"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
