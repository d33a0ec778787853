package peer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/report"
	"github.com/ravelsql/ravel/bench/internal/procfs"
)

// CDO is the program of the Climate Data Operators.
type CDO struct {
	program string
	Version string
}

// FindCDO returns the program on the PATH or in a conda environment, or nil if neither has one that runs.
func FindCDO(ctx context.Context, environment string) *CDO {
	for _, program := range []string{"cdo", filepath.Join(environment, "bin", "cdo")} {
		said, _ := exec.CommandContext(ctx, program, "--version").CombinedOutput() // some versions exit with 1
		if match := regexp.MustCompile(`Operators version (\S+)`).FindSubmatch(said); match != nil {
			return &CDO{program, string(match[1])}
		}
	}
	return nil
}

// InstallCDO makes a conda environment with the program, which pip cannot install. It returns nil if that fails.
func InstallCDO(ctx context.Context, environment string) *CDO {
	log.Printf("installing CDO in %s", environment)
	create := exec.CommandContext(ctx, "micromamba", "create", "--quiet", "--yes", "--prefix", environment, "--override-channels", "--channel", "conda-forge", "cdo")
	if err := run(create); err != nil {
		log.Printf("micromamba failed, so put cdo on the PATH: %v", err)
	}
	return FindCDO(ctx, environment)
}

// CDOJob is one run of a chain of operators.
type CDOJob struct {
	Operators string            // with $name for the files of a table
	Tables    map[string]string // paths or patterns
	Output    string            // written as uncompressed NetCDF; any other outputs go beside it
	Threads   int
	Timeout   time.Duration
	// Steps is the most that a series has. With two histogram bins for each, CDO keeps the values and its percentiles are exact.
	Steps int
}

// Run does a job. The latency is the process's whole life.
func (c *CDO) Run(ctx context.Context, job CDOJob) (sample report.Sample, err error) {
	chain, err := withFiles(job.Operators, job.Tables)
	if err != nil {
		return sample, err
	}
	ctx, cancel := context.WithTimeout(ctx, job.Timeout)
	defer cancel()
	args := append([]string{"-s", "-O", "--no_history", "-P", strconv.Itoa(job.Threads), "-f", "nc2", "-b", "F32"}, chain...)
	cmd := exec.CommandContext(ctx, c.program, append(args, job.Output)...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = filepath.Dir(job.Output), append(os.Environ(), "CDO_PCTL_NBINS="+strconv.Itoa(2*job.Steps)), &complaint
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return sample, err
	}
	peak := procfs.Watch(cmd.Process.Pid)
	err = cmd.Wait()
	sample.Latency = time.Since(began)
	sample.SampledRSS = peak()
	switch {
	case err == nil:
		return sample, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return sample, ErrTimeout
	}
	return sample, fmt.Errorf("%s (%w)", strings.TrimSpace(complaint.String()), err)
}

// withFiles splits operators into arguments, with each $name as the files of that table.
func withFiles(operators string, tables map[string]string) (args []string, err error) {
	for _, word := range strings.Fields(operators) {
		prefix, name, isTable := strings.Cut(word, "$")
		if !isTable {
			args = append(args, word)
			continue
		}
		files, _ := filepath.Glob(tables[name]) // a bad pattern matches nothing
		if len(files) == 0 {
			return nil, fmt.Errorf("the table %s has no files", name)
		}
		for _, file := range files {
			args = append(args, prefix+file)
		}
	}
	return args, nil
}
