// Package peer runs the other side of the comparison: it installs the peers, writes the data, and times their queries.
package peer

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

//go:embed scripts/*.py
var scripts embed.FS

// packageGroups are installed one by one, so that a peer that cannot be had does not take the others with it.
func packageGroups() [][]string {
	return [][]string{
		{"xarray", "zarr", "netCDF4", "pyarrow"}, {"dask", "flox", "numbagg", "bottleneck"}, {"s3fs"}, {"duckdb"}, {"xarray-sql"},
		{"scipy", "regionmask"}, {"eccodes", "cfgrib"}, {"rioxarray"}, NativeLibraries(),
	}
}

// NativeLibraries are the packages that bind libzstd, libdeflate, c-blosc and liblz4.
func NativeLibraries() []string { return []string{"zstandard", "deflate", "blosc", "numcodecs"} }

// Python is an interpreter with the scripts at hand.
type Python struct {
	program, scratch string
	// Versions has Python's, and those of the packages that matter and are installed.
	Versions map[string]string
}

// Use returns an existing interpreter, and unpacks the scripts under scratch.
func Use(ctx context.Context, program, scratch string) (*Python, error) {
	if err := os.CopyFS(scratch, scripts); err != nil {
		return nil, err
	}
	p := &Python{program: program, scratch: scratch}
	return p, p.readVersions(ctx)
}

// Install returns the interpreter of a virtual environment, which it makes and fills if need be.
func Install(ctx context.Context, environment, scratch string) (*Python, error) {
	program := filepath.Join(environment, "bin", "python")
	if _, err := os.Stat(filepath.Join(environment, "bin", "pip")); err != nil {
		log.Printf("making a Python environment in %s", environment)
		if err := run(exec.CommandContext(ctx, "python3", "-m", "venv", environment)); err != nil {
			return nil, fmt.Errorf("python3 -m venv failed; --python names an environment to use instead: %w", err)
		}
	}
	p, err := Use(ctx, program, scratch)
	if err != nil {
		return nil, err
	}
	for _, group := range packageGroups() {
		if p.Has(group...) {
			continue
		}
		log.Printf("installing %s", strings.Join(group, ", "))
		pip := append([]string{"-m", "pip", "install", "--quiet", "--disable-pip-version-check"}, group...)
		if err := run(exec.CommandContext(ctx, program, pip...)); err != nil {
			log.Printf("pip failed: %v", err)
		}
		if err := p.readVersions(ctx); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Has reports whether all of the packages are installed.
func (p *Python) Has(packages ...string) bool {
	return !slices.ContainsFunc(packages, func(name string) bool { return p.Versions[name] == "" })
}

func run(cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	return cmd.Run()
}

func (p *Python) command(ctx context.Context, script string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, p.program, append([]string{filepath.Join(p.scratch, "scripts", script)}, args...)...)
}

func (p *Python) readVersions(ctx context.Context) error {
	out, err := p.command(ctx, "versions.py", append(slices.Concat(packageGroups()...), "numpy", "datafusion")...).Output()
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", p.program, err)
	}
	return json.Unmarshal(out, &p.Versions)
}

// Provision writes those of the datasets that a folder lacks, or with refresh, all of them.
func (p *Python) Provision(ctx context.Context, folder string, scale float64, names []string, refresh bool) error {
	missing := func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err != nil
	}
	args := append([]string{folder, strconv.FormatFloat(scale, 'g', -1, 64)}, names...)
	if refresh {
		args = append(args, "--refresh")
	}
	if len(names) == 0 || !refresh && !slices.ContainsFunc(names, missing) {
		return nil
	}
	if err := run(p.command(ctx, "provision.py", args...)); err != nil {
		return fmt.Errorf("cannot write the data in %s: %w", folder, err)
	}
	return nil
}
