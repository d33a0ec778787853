package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// tinyScale is that of the smoke test, and of the data that peers rehearse on.
const tinyScale = 0.001

type config struct {
	report.Setup
	scenarios     []scenario
	peers         []string
	runs, warmups int
	cutoff        int
	timeout, slow time.Duration
	smoke         bool

	cache, interpreter                    string
	refresh, skipProvision, provisionOnly bool
	s3Endpoint, s3URL                     string

	resume, jsonOut, markdownOut, chartOut string
}

func parseFlags(args []string) (*config, error) {
	c := new(config)
	userCache, _ := os.UserCacheDir() // without one, the default is in the working folder
	flags := flag.NewFlagSet("compare", flag.ExitOnError)
	only := flags.String("only", "", "run the scenarios whose names match this `regexp`")
	peers := flags.String("peers", strings.Join(report.Peers(), ","), "the `names` of the peers to measure, or none")
	flags.Float64Var(&c.Scale, "scale", 1, "the size of the data")
	flags.IntVar(&c.Threads, "threads", runtime.GOMAXPROCS(0), "threads for every engine")
	flags.IntVar(&c.runs, "runs", 3, "measured runs")
	flags.IntVar(&c.warmups, "warmups", 1, "runs before those; the first gives the answer that is checked")
	flags.DurationVar(&c.timeout, "timeout", time.Minute, "stop a peer's run after this long")
	flags.DurationVar(&c.slow, "slow", 0, "if a peer's first run takes this long, keep it as its one measurement (0: never)")
	flags.IntVar(&c.cutoff, "cutoff", 0, "stop a SQL peer's run once it has taken this many `times` as long as Ravel (0: never)")
	flags.BoolVar(&c.smoke, "smoke", false, "check every scenario once, on tiny data")
	flags.StringVar(&c.cache, "cache", filepath.Join(userCache, "ravel-compare"), "the `folder` for the data and the peers")
	flags.StringVar(&c.interpreter, "python", "", "an `interpreter` that has the peers, to use instead of installing them")
	flags.BoolVar(&c.refresh, "refresh", false, "write the data again")
	flags.BoolVar(&c.skipProvision, "skip-provision", false, "write no data")
	flags.BoolVar(&c.provisionOnly, "provision-only", false, "install the peers, write the data, and stop")
	flags.DurationVar(&c.S3Latency, "s3-latency", 20*time.Millisecond, "what the loopback S3 server adds to each request")
	flags.StringVar(&c.s3Endpoint, "s3-endpoint", "", "the `URL` of an S3 server to use instead")
	flags.StringVar(&c.s3URL, "s3-data", "", "where that server has a copy of the data folder, as `s3://bucket/prefix`")
	flags.StringVar(&c.resume, "resume", "", "keep the peers' results from this JSON `file`, and measure Ravel and whatever it lacks")
	flags.StringVar(&c.jsonOut, "json-out", "", "write the results to this `file` after each scenario (default: that of --resume)")
	flags.StringVar(&c.markdownOut, "markdown-out", "", "write a page of results to this `file` after each scenario")
	flags.StringVar(&c.chartOut, "chart-out", "", "write an SVG chart to this `file` after each scenario")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q; --only picks scenarios", flags.Arg(0))
	}
	if c.smoke {
		c.Scale, c.runs, c.warmups, c.slow, c.S3Latency = tinyScale, 1, 1, time.Nanosecond, time.Millisecond
	}
	c.jsonOut = cmp.Or(c.jsonOut, c.resume)
	if c.s3Endpoint != "" {
		c.S3Latency = 0
	}
	return c, errors.Join(c.pickScenarios(*only), c.pickPeers(*peers), c.check())
}

func (c *config) pickScenarios(only string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("--only: %w", err)
	}
	for _, s := range allScenarios() {
		if pattern.MatchString(s.name) {
			c.scenarios = append(c.scenarios, s)
		}
	}
	if c.scenarios == nil {
		return fmt.Errorf("no scenario matches %q; they are %s", only, strings.Join(scenarioNames(), ", "))
	}
	return nil
}

func (c *config) pickPeers(list string) error {
	if list != "none" {
		c.peers = strings.Split(list, ",")
	}
	for _, name := range c.peers {
		if !slices.Contains(report.Peers(), name) {
			return fmt.Errorf("there is no peer %q; they are %s", name, strings.Join(report.Peers(), ", "))
		}
	}
	return nil
}

func (c *config) check() error {
	switch {
	case !(c.Scale >= tinyScale):
		return fmt.Errorf("--scale must be at least %g", tinyScale)
	case c.Threads < 1 || c.runs < 1 || c.warmups < 1 || c.timeout < time.Millisecond:
		return errors.New("--threads, --runs, --warmups and --timeout must be positive")
	case c.cutoff < 0:
		return errors.New("--cutoff cannot be negative")
	case c.skipProvision && (c.refresh || c.provisionOnly):
		return errors.New("--skip-provision cannot go with --refresh or --provision-only")
	case (c.s3Endpoint == "") != (c.s3URL == ""):
		return errors.New("--s3-endpoint and --s3-data go together")
	}
	return nil
}

// data returns the folder of the datasets at a scale.
func (c *config) data(scale float64) string {
	return filepath.Join(c.cache, "data", fmt.Sprintf("scale-%.6g", scale))
}
