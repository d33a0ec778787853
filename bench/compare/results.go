package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/report"
	"github.com/ravelsql/ravel/bench/internal/procfs"
)

// startResults returns the results to add to: those of --resume, if that file exists yet.
func (c *config) startResults(args []string) (*report.Results, error) {
	c.Machine = fmt.Sprintf("%s, %d cores, %.0f GB, %s/%s", procfs.Field("cpuinfo", "model name"), runtime.NumCPU(),
		float64(procfs.Bytes("meminfo", "MemTotal"))/1e9, runtime.GOOS, runtime.GOARCH)
	results := &report.Results{Setup: c.Setup, Versions: map[string]string{}}
	saved, err := os.ReadFile(c.resume)
	if err == nil {
		err = json.Unmarshal(saved, results)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("cannot resume from %s: %w", c.resume, err)
	case results.Setup != c.Setup:
		return nil, fmt.Errorf("cannot resume from %s: it was measured with %+v, and this run has %+v", c.resume, results.Setup, c.Setup)
	}
	results.AddCommand(commandLine(args))
	results.Date = time.Now().UTC().Format(time.DateOnly)
	results.Go = runtime.Version()
	return results, nil
}

func commandLine(args []string) string {
	words, plain := []string{"go run ./bench/compare"}, regexp.MustCompile(`^[\w./:=,@-]+$`)
	for _, arg := range args {
		if !plain.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// revision asks git, because go run records none in the program.
func revision() string {
	out, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
	if err != nil {
		return "(unknown revision)"
	}
	return strings.TrimSpace(string(out))
}

func (c *config) save(results *report.Results) error {
	encoded, err := json.MarshalIndent(results, "", " ")
	if err != nil {
		return err
	}
	return errors.Join(replace(c.jsonOut, string(encoded)+"\n"), replace(c.markdownOut, results.Markdown()), replace(c.chartOut, results.Chart()))
}

// replace writes a file in one step, so that an interruption leaves the earlier results.
func replace(path, text string) error {
	if path == "" {
		return nil
	}
	if err := os.WriteFile(path+".partial", []byte(text), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".partial", path)
}
