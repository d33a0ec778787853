package peer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/report"
	"github.com/ravelsql/ravel/bench/internal/procfs"
)

// ErrTimeout is the error of a run that was stopped at its Timeout.
var ErrTimeout = errors.New("timed out")

// Job is one run of one query.
type Job struct {
	Query string `json:"query"` // xarray's, by its name in queries.py
	SQL   string `json:"sql"`
	// Tables are sources by name. Rehearsal is the same of tiny data, on which the query runs before the clock starts.
	Tables    map[string]string `json:"tables"`
	Rehearsal map[string]string `json:"rehearsal"`
	S3        map[string]any    `json:"s3"` // options for s3fs, if the tables are there
	Threads   int               `json:"threads"`
	Dask      bool              `json:"dask"`
	Widen     bool              `json:"widen"` // xarray computes in float64
	Timeout   time.Duration     `json:"timeout_ns"`
	// Answer is a path at which to write the result as an Arrow stream, after the clock stops, or empty.
	Answer string `json:"answer"`
}

// Server is a process that has imported one peer, and forks for each job. See serve.py.
type Server struct {
	cmd     *exec.Cmd
	jobs    io.WriteCloser
	replies *json.Decoder
}

// Serve starts the server of a peer, by its name in engines.py.
func (p *Python) Serve(ctx context.Context, name string, threads int) (*Server, error) {
	cmd := p.command(ctx, "serve.py", name)
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(),
		"NUMBA_THREADING_LAYER=workqueue", // OpenMP does not survive a fork
		"TMPDIR="+p.scratch,               // so that what a stopped run leaves is removed
		"AWS_EC2_METADATA_DISABLED=true",
		"no_proxy=127.0.0.1,"+os.Getenv("no_proxy"))
	for _, pool := range []string{"NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "TOKIO_WORKER_THREADS"} {
		cmd.Env = append(cmd.Env, pool+"="+strconv.Itoa(threads))
	}
	jobs, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &Server{cmd, jobs, json.NewDecoder(replies)}, cmd.Start()
}

// Close waits for the server to end.
func (s *Server) Close() {
	s.jobs.Close()
	_ = s.cmd.Wait() // a failure has been reported by the job that met it
}

// Run does a job in a new process.
func (s *Server) Run(job Job) (sample report.Sample, err error) {
	if err := json.NewEncoder(s.jobs).Encode(job); err != nil {
		return sample, fmt.Errorf("the peer's process has ended: %w", err)
	}
	var peak func() int64 // set while the clock runs
	for {
		var reply struct {
			PID, Status  int
			Sample       *report.Sample
			Error        string
			Ended, Alarm bool
		}
		lost := s.replies.Decode(&reply)
		timing, sampled := peak != nil, int64(0)
		if timing {
			sampled, peak = peak(), nil
		}
		switch {
		case lost != nil:
			return sample, fmt.Errorf("the peer's process has ended: %w", lost)
		case reply.PID != 0:
			peak = procfs.Watch(reply.PID)
		case reply.Sample != nil:
			sample = *reply.Sample
			sample.SampledRSS = sampled
		case reply.Error != "":
			err = errors.New(reply.Error)
		case reply.Alarm && timing:
			return sample, ErrTimeout
		case reply.Alarm:
			return sample, errors.New("it hung on tiny data")
		case reply.Status != 0:
			return sample, fmt.Errorf("its process ended with status %d", reply.Status)
		case reply.Ended:
			return sample, err
		}
	}
}
