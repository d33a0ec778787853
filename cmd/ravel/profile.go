package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/stats"
)

// profileFlags say what to tell of where each statement's time went.
type profileFlags struct {
	printProfile, logPartitions bool
	jsonPath, tracePath         string
}

func (p *profileFlags) declare(f *pflag.FlagSet) {
	f.BoolVar(&p.printProfile, "profile", false, "print where the time went, on standard error")
	f.StringVar(&p.jsonPath, "profile-json", "", "write the profile to `PATH` as JSON")
	f.StringVar(&p.tracePath, "trace", "", "write a timeline for Perfetto to `PATH`")
	f.BoolVar(&p.logPartitions, "log-partitions", false, "print a line on standard error as each partition ends")
}

// checkPaths lets a profile replace only JSON, since in "--trace air.nc" the file was meant as a source.
func (p *profileFlags) checkPaths() error {
	for _, path := range []string{p.jsonPath, p.tracePath} {
		info, err := os.Stat(path)
		if err == nil && (info.IsDir() || info.Mode().IsRegular() && info.Size() > 0 && !isJSONObject(path)) {
			return usagef("%s exists and is not a profile; --profile-json and --trace take the path to write", path)
		}
	}
	return nil
}

func isJSONObject(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	token, _ := json.NewDecoder(file).Token()
	return token == json.Delim('{')
}

// observer follows statements as they run, and reports on those that have ended.
type observer struct {
	profileFlags
	console
	bar *progressBar // nil unless standard error is a terminal
	// registering is charged to the next statement, since the sources were opened for it.
	registering time.Duration
	ended       []*stats.Profile
}

// watch returns the context to run statements in. Call flush once the last has ended.
func (o *observer) watch(ctx context.Context) context.Context {
	var hooks stats.Hooks
	if o.logPartitions {
		hooks.PartitionEnd = func(p stats.Partition) { o.note("%s", p) }
	}
	if o.printProfile || o.jsonPath != "" || o.tracePath != "" {
		hooks.Done = func(p *stats.Profile) { o.ended = append(o.ended, p) }
	}
	if o.bar != nil {
		hooks.Progress = o.bar.update
		o.bar.start()
	}
	return ravel.WithHooks(ctx, hooks)
}

// flush takes the bar away and gives the profiles so far. Each replaces the last in the files.
func (o *observer) flush() (err error) {
	o.bar.stop()
	for _, p := range o.ended {
		p.Registering, o.registering = o.registering, 0
		if o.printProfile {
			o.note("\n%s", p)
		}
		encode := func(w io.Writer) error { return json.NewEncoder(w).Encode(p) }
		err = errors.Join(err, writeReport(o.jsonPath, encode), writeReport(o.tracePath, p.WriteTrace))
	}
	o.ended = nil
	return err
}

func writeReport(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var encoded bytes.Buffer
	err := write(&encoded)
	if err == nil {
		err = os.WriteFile(path, encoded.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("writing the profile: %w", err)
	}
	return nil
}
