// Command compare measures Ravel beside xarray, xarray-sql, DuckDB and CDO, after checking
// that they agree. README.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/bench/compare/internal/child"
	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

func main() {
	child.Serve()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	if stop(); err != nil {
		log.Fatal("compare: ", err)
	}
}

func run(ctx context.Context, args []string) error {
	c, err := parseFlags(args)
	if err != nil {
		return err
	}
	results, err := c.startResults(args)
	if err != nil {
		return err
	}
	h := &harness{config: c}
	defer h.close()
	if err := h.prepare(ctx); err != nil || c.provisionOnly {
		return err
	}
	if err := results.AddVersions(h.versions()); err != nil {
		return err
	}
	var failed []string
	order, measured := scenarioNames(), revision()
	for _, s := range c.scenarios {
		began := time.Now()
		outcome := h.compare(ctx, &s, results.Find(s.name))
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		outcome.Revision = measured
		fmt.Printf("%s (%.0f s)\n", outcome.Summary(), time.Since(began).Seconds())
		for _, note := range outcome.Notes() {
			fmt.Println("    " + note)
		}
		if outcome.Failure != "" || c.smoke && len(c.peers) > 0 && (!outcome.Checked() || outcome.PeerFailed()) {
			failed = append(failed, s.name)
		}
		results.Put(outcome)
		slices.SortFunc(results.Scenarios, func(a, b *report.Scenario) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) })
		if err := c.save(results); err != nil {
			return err
		}
	}
	if !c.smoke { // Times on tiny data say nothing.
		fmt.Print("\n", results.Summary())
	}
	if failed != nil {
		return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
	}
	return nil
}
