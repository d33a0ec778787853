//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/signal"
	"syscall"
	"testing"
)

// endEarly starts an endless result, waits for its first bytes, and returns how the command ends after that.
func endEarly(t *testing.T, format string, end func(*os.Process, io.Closer) error) outcome {
	t.Helper()
	var errs bytes.Buffer
	cmd := subprocess(t, airFile, "--memory-limit", "256MB", "-f", format, "SELECT a.air FROM "+endless)
	cmd.Stderr = &errs
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = pipe.Read(make([]byte, 1))
	}
	if err == nil {
		err = end(cmd.Process, pipe)
	}
	if _ = cmd.Wait(); err != nil {
		t.Fatal(err, errs.String())
	}
	return outcome{status: cmd.ProcessState.ExitCode(), errs: errs.String()}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	for _, format := range []string{"table", "csv", "arrow", "parquet"} {
		if got := endEarly(t, format, func(_ *os.Process, pipe io.Closer) error { return pipe.Close() }); got != (outcome{}) {
			t.Errorf("%s: got %+v", format, got)
		}
	}
}

func TestInterruptWhileNothingIsRead(t *testing.T) {
	for _, end := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(end) && end == syscall.SIGHUP { // under nohup
			continue
		}
		got := endEarly(t, "csv", func(p *os.Process, _ io.Closer) error { return p.Signal(end) })
		if want := (outcome{status: failed, errs: "ravel: interrupted\n"}); got != want {
			t.Errorf("%v: got %+v, want %+v", end, got, want)
		}
	}
}
