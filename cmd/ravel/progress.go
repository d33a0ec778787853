package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/stats"
)

const (
	barDelay    = 500 * time.Millisecond
	barInterval = 100 * time.Millisecond
	barCells    = 20
)

// progressBar keeps one line of a terminal up to date while a long statement runs.
// As a writer, it is that terminal, and gets out of the way of what is written.
type progressBar struct {
	terminal io.Writer
	width    int

	mu       sync.Mutex
	timer    *time.Timer // nil while stopped
	began    time.Time
	progress stats.Progress
	drawn    bool
}

// newProgressBar returns nil, on which start, stop and guard still work, unless the stream is a terminal.
func newProgressBar(stream io.Writer) *progressBar {
	if width := terminalWidth(stream); width > 1 && os.Getenv("TERM") != "dumb" {
		return &progressBar{terminal: stream, width: width - 1} // the last column may wrap
	}
	return nil
}

// start shows the bar after a delay, unless stop comes first.
func (b *progressBar) start() {
	if b.stop(); b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.began, b.progress, b.timer = time.Now(), stats.Progress{}, time.AfterFunc(barDelay, b.draw)
	}
}

func (b *progressBar) stop() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.erase(); b.timer != nil {
		b.timer.Stop()
		b.timer = nil
	}
}

func (b *progressBar) update(progress stats.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.progress = progress
}

func (b *progressBar) draw() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer != nil {
		b.show(progressLine(b.progress, time.Since(b.began)))
		b.timer.Reset(barInterval)
	}
}

// show replaces the line with spaces rather than escape sequences, which not every console knows.
func (b *progressBar) show(line string) {
	_, _ = fmt.Fprintf(b.terminal, "\r%-*.*s\r", b.width, b.width, line) // a bar is not worth an error
	b.drawn = line != ""
}

func (b *progressBar) erase() {
	if b.drawn {
		b.show("")
	}
}

func (b *progressBar) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.erase()
	return b.terminal.Write(p)
}

// guard returns a writer of results that first stops the bar. Only a plain
// file is sure not to reach the screen: a pipe may end in a pager.
func (b *progressBar) guard(out io.Writer) io.Writer {
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return out
		}
	}
	return guardedWriter{b, out}
}

type guardedWriter struct {
	bar *progressBar
	out io.Writer
}

func (w guardedWriter) Write(p []byte) (int, error) {
	w.bar.stop()
	return w.out.Write(p)
}

func progressLine(p stats.Progress, elapsed time.Duration) string {
	soFar := fmt.Sprintf("%.1f s so far", elapsed.Seconds())
	if p.ChunksDone == 0 {
		return "running, " + soFar
	}
	done, left := float64(p.ChunksDone)/float64(p.ChunksExpected), "finishing, "+soFar
	if done < 1 {
		const longest = 1000 * time.Hour
		remaining := time.Duration(min(float64(longest), float64(p.Elapsed)*(1-done)/done))
		left = (remaining + time.Second - 1).Truncate(time.Second).String() + " left"
	}
	filled := int(done * barCells)
	return fmt.Sprintf("%s%s %3d%%  %d of %d chunks, %s/s, %s", strings.Repeat("█", filled), strings.Repeat("░", barCells-filled),
		int(100*done), p.ChunksDone, p.ChunksExpected, budget.FormatBytes(int64(float64(p.BytesRead)/p.Elapsed.Seconds())), left)
}
