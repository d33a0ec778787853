package robustness

import (
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"

	"github.com/ravelsql/ravel"
)

const childVariable = "RAVEL_CAPPED_TEST"

// capped runs the test again in a process with 1 GB of memory and a minute of CPU, and reports whether this is that one.
func capped(t *testing.T) bool {
	t.Helper()
	if os.Getenv(childVariable) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=5m")
		child.Env = append(os.Environ(), childVariable+"=1", "GOMAXPROCS=2", "TMPDIR="+t.TempDir()) // a child that is killed removes nothing
		output, err := child.CombinedOutput()
		if t.Logf("%.20000s", output); err != nil {
			t.Error(err)
		}
		return false
	}
	// The race detector maps more than that for itself, and is many times slower.
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		setLimit(t, syscall.RLIMIT_DATA, 1<<30)
		setLimit(t, syscall.RLIMIT_CPU, 60)
	}
	return true
}

func setLimit(t *testing.T, resource int, value uint64) {
	t.Helper()
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(resource, &limit))
	before := limit
	limit.Cur = min(value, limit.Max)
	must(t, syscall.Setrlimit(resource, &limit))
	t.Cleanup(func() { must(t, syscall.Setrlimit(resource, &before)) })
}

// The system cuts a write short and then refuses, as it does when a disk fills.
func TestFullDiskWhileSpilling(t *testing.T) {
	if capped(t) {
		setLimit(t, syscall.RLIMIT_FSIZE, 1000)
		newEngine(t, ravel.Options{Threads: 2, MemoryLimit: tightLimit}).withSample().expectSpillsToFail(syscall.EFBIG)
	}
}
