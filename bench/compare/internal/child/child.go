// Package child measures Ravel, and its storage alone, each in a fresh copy of the running program.
package child

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/report"
	"github.com/ravelsql/ravel/bench/internal/procfs"
)

const jobVariable = "RAVEL_COMPARE_JOB"

// Job is one run of one query.
type Job struct {
	SQL      string
	Tables   map[string]string // sources, by name
	Settings map[string]string // of the sources
	Threads  int
	// Floor asks only for the reading and decompressing of what the query scans.
	Floor bool
	// Answer is a path at which to write the result as an Arrow stream, or empty.
	Answer string
}

// Run does a job in a new process. But for the floor, the latency is that process's whole life.
func Run(ctx context.Context, job Job) (sample report.Sample, err error) {
	program, err := os.Executable()
	if err != nil {
		return sample, err
	}
	encoded, err := json.Marshal(job)
	if err != nil {
		return sample, err
	}
	var out, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, program)
	cmd.Env = append(os.Environ(), jobVariable+"="+string(encoded), "GOMAXPROCS="+strconv.Itoa(job.Threads))
	cmd.Stdout, cmd.Stderr = &out, &complaint
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return sample, err
	}
	peak := procfs.Watch(cmd.Process.Pid)
	err = cmd.Wait()
	elapsed := time.Since(began)
	sample.SampledRSS = peak()
	if err != nil {
		return sample, fmt.Errorf("%s (%w)", strings.TrimSpace(complaint.String()), errors.Join(err, ctx.Err()))
	}
	err = json.Unmarshal(out.Bytes(), &sample)
	if sample.Latency = elapsed; job.Floor {
		sample.Latency = sample.InProcess
	}
	return sample, err
}

// Serve does the job that Run gave this process, and exits. If there is none, it returns.
func Serve() {
	encoded := os.Getenv(jobVariable)
	if encoded == "" {
		return
	}
	if err := serve(encoded); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(encoded string) error {
	var job Job
	if err := json.Unmarshal([]byte(encoded), &job); err != nil {
		return err
	}
	work := query
	if job.Floor {
		work = floor
	}
	// Unlike getrusage, these figures owe nothing to the parent's peak.
	sample := report.Sample{RSSBefore: procfs.Bytes("self/status", "VmRSS")}
	if err := work(context.Background(), job, &sample); err != nil {
		return err
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	sample.MaxRSS, sample.HeapPeak = procfs.Bytes("self/status", "VmHWM"), int64(memory.HeapSys)
	return json.NewEncoder(os.Stdout).Encode(sample)
}
