package main

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/bench/compare/internal/loopback"
	"github.com/ravelsql/ravel/bench/compare/internal/peer"
	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// harness holds what lasts from one scenario to the next.
type harness struct {
	*config
	scratch    string
	python     *peer.Python
	cdoProgram *peer.CDO               // nil if it is not installed, or not wanted
	servers    map[string]*peer.Server // by peer, started on first use
	s3         *httptest.Server
	signed     bool // requests to S3 carry the environment's keys
}

func (h *harness) prepare(ctx context.Context) (err error) {
	if h.cache, err = filepath.Abs(h.cache); err != nil {
		return err
	}
	if h.scratch, err = os.MkdirTemp("", "ravel-compare-"); err != nil {
		return err
	}
	if h.interpreter != "" {
		h.python, err = peer.Use(ctx, h.interpreter, h.scratch)
	} else {
		h.python, err = peer.Install(ctx, filepath.Join(h.cache, "venv"), h.scratch)
	}
	if err != nil {
		return err
	}
	h.findCDO(ctx)
	h.servers = map[string]*peer.Server{}
	if h.s3Endpoint == "" {
		h.s3 = loopback.Start(os.DirFS(h.data(h.Scale)), h.S3Latency)
		h.s3Endpoint, h.s3URL = h.s3.URL, "s3://"+loopback.Bucket
	} else {
		h.s3URL, h.signed = strings.TrimSuffix(h.s3URL, "/"), os.Getenv("AWS_ACCESS_KEY_ID") != ""
	}
	if h.skipProvision {
		return nil
	}
	return h.provision(ctx)
}

func (h *harness) findCDO(ctx context.Context) {
	if !slices.Contains(h.peers, report.CDO) || !slices.ContainsFunc(h.scenarios, func(s scenario) bool { return s.involves(report.CDO) }) {
		return
	}
	environment := filepath.Join(h.cache, "cdo")
	h.cdoProgram = peer.FindCDO(ctx, environment)
	if h.cdoProgram == nil && h.interpreter == "" {
		h.cdoProgram = peer.InstallCDO(ctx, environment)
	}
}

// versions returns those of Python, its packages and CDO.
func (h *harness) versions() map[string]string {
	versions := maps.Clone(h.python.Versions)
	if h.cdoProgram != nil {
		versions[report.CDO] = h.cdoProgram.Version
	}
	return versions
}

func (h *harness) close() {
	for _, server := range h.servers {
		server.Close()
	}
	if h.s3 != nil {
		h.s3.Close()
	}
	os.RemoveAll(h.scratch)
}

// tenth is the scale at which Ravel's memory is measured again.
func (h *harness) tenth() float64 { return max(h.Scale/10, tinyScale) }

func (h *harness) wantsParquet() bool {
	return slices.Contains(h.peers, report.DuckDB) && h.python.Has(report.DuckDB)
}

func (h *harness) provision(ctx context.Context) error {
	needed := map[float64][]string{}
	for _, s := range h.scenarios {
		needed[h.Scale] = append(needed[h.Scale], s.datasets(h.wantsParquet())...)
		if len(h.peers) > 0 {
			needed[tinyScale] = append(needed[tinyScale], s.datasets(h.wantsParquet())...)
		}
		if s.traits.Suite == report.Scans {
			needed[h.tenth()] = append(needed[h.tenth()], s.datasets(false)...)
		}
	}
	for _, scale := range slices.Compact([]float64{tinyScale, h.tenth(), h.Scale}) {
		names := slices.Compact(slices.Sorted(slices.Values(needed[scale]))) // a source sorts before its copy
		if err := h.python.Provision(ctx, h.data(scale), scale, names, h.refresh); err != nil {
			return err
		}
	}
	return nil
}

func (h *harness) server(ctx context.Context, name string) (*peer.Server, error) {
	if h.smoke && name == report.Xarray {
		name = "xarray-without-jit" // Compiling numbagg's kernels takes longer than all of the smoke test's queries.
	}
	if h.servers[name] == nil {
		server, err := h.python.Serve(ctx, name, h.Threads)
		if err != nil {
			return nil, err
		}
		h.servers[name] = server
	}
	return h.servers[name], nil
}

func (h *harness) ravelS3() map[string]string {
	return map[string]string{"endpoint": h.s3Endpoint, "anonymous": strconv.FormatBool(!h.signed)}
}

func (h *harness) peerS3() map[string]any {
	// By default s3fs keeps 10 connections. Ravel has up to 128 requests in flight.
	return map[string]any{"endpoint_url": h.s3Endpoint, "anon": !h.signed, "config_kwargs": map[string]int{"max_pool_connections": 128}}
}

// warm brings a scenario's Parquet copies into the page cache, as Ravel's first run does for the sources.
// A file that cannot be read is left for DuckDB to report.
func (h *harness) warm(s *scenario) {
	folder := os.DirFS(h.data(h.Scale))
	for _, name := range s.datasets(false) {
		_ = fs.WalkDir(folder, name+".parquet", func(path string, _ fs.DirEntry, _ error) error {
			if file, err := folder.Open(path); err == nil {
				_, _ = io.Copy(io.Discard, file)
				file.Close()
			}
			return nil
		})
	}
}
