package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/ravelsql/ravel/internal/output/rowfile"
)

// console is the standard streams.
type console struct {
	in        io.Reader
	out, errs io.Writer
}

// note prints a message on standard error. Messages quote files, so their control characters are escaped.
func (c console) note(format string, args ...any) {
	var text []byte
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		text = append(rowfile.AppendVisible(text, []byte(line)), '\n')
	}
	_, _ = c.errs.Write(text) // there is nowhere left to report it
}

func (c console) warn(message string) { c.note("warning: %s", message) }

// terminalWidth returns the columns of the terminal that a stream is, or 0 if it is not one.
func terminalWidth(stream any) int {
	file, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func isTerminal(stream any) bool { return terminalWidth(stream) > 0 }

// isClosedPipe reports whether the reader of standard output has left. A broken connection to a server does not count.
func isClosedPipe(err error) bool {
	var write *os.PathError
	if !errors.As(err, &write) || write.Path != os.Stdout.Name() {
		return false
	}
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData))
}

// interruptible runs work with a context that Ctrl-C, SIGTERM or a hangup cancels. A second Ctrl-C ends the process.
func interruptible(ctx context.Context, work func(context.Context) error) error {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // to ask for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	defer stop()
	context.AfterFunc(ctx, stop)
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// impatientWriter gives up a write when its context ends, so that Ctrl-C works
// even while the reader of a pipe, such as a pager, takes nothing.
type impatientWriter struct {
	ctx context.Context
	out io.Writer
}

func (w impatientWriter) Write(p []byte) (int, error) {
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = w.out.Write(p)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-w.ctx.Done():
		return 0, w.ctx.Err()
	}
}
