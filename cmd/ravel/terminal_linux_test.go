package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// terminal is the command on a pseudo-terminal, as its user has it.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	master *os.File
	unread string
}

func onTerminal(t *testing.T, cmd *exec.Cmd) *terminal {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skip("no pseudo-terminals:", err)
	}
	term := &terminal{t: t, cmd: cmd, master: os.NewFile(uintptr(fd), "terminal")}
	t.Cleanup(func() { _ = term.master.Close() })
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	term.check(err)
	term.check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	term.check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 100}))
	slave, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	term.check(err)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	term.check(cmd.Start())
	term.check(slave.Close())
	return term
}

func (term *terminal) check(err error) {
	if term.t.Helper(); err != nil {
		term.t.Fatalf("%v; the screen has:\n%s", err, term.unread)
	}
}

// press types keys, and waits for texts to appear in order.
func (term *terminal) press(keys string, texts ...string) {
	term.t.Helper()
	term.check(term.master.SetDeadline(time.Now().Add(time.Minute)))
	_, err := term.master.WriteString(keys)
	term.check(err)
	buffer := make([]byte, 4096)
	for _, text := range texts {
		for !strings.Contains(term.unread, text) {
			n, err := term.master.Read(buffer)
			if err != nil {
				term.check(fmt.Errorf("waiting for %q: %w", text, err))
			}
			term.unread += string(buffer[:n])
		}
		_, term.unread, _ = strings.Cut(term.unread, text)
	}
}

// enter types a line, and waits for texts and then for the next prompt.
func (term *terminal) enter(line string, texts ...string) {
	term.t.Helper()
	term.press(line+"\r", append(append([]string{"\n"}, texts...), "> ")...)
}

func (term *terminal) wantStatus(want int) {
	term.t.Helper()
	if _ = term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != want {
		term.t.Errorf("%v, want status %d", term.cmd.ProcessState, want)
	}
}

func TestShell(t *testing.T) {
	history := filepath.Join(t.TempDir(), "history")
	start := func() *terminal {
		cmd := subprocess(t, airFile)
		cmd.Env = append(cmd.Env, "RAVEL_HISTORY="+history)
		term := onTerminal(t, cmd)
		term.press("", "Opened air", "ravel> ")
		return term
	}
	term := start()
	term.enter(".help", ".open")
	term.enter(".tables", "air.time_lat_lon")
	term.enter(".describe", "TIMESTAMP")
	term.enter(".attrs", "units")
	term.enter(".tabels", `did you mean ".tables"`)
	term.enter("SELECT nothing FROM air;", "Error:", "^")
	term.enter("sel\t COUNT(ti\t) > 0 AS found fr\t a\t;", "found", "true", "(1 row)")
	term.enter("SELECT a.air FROM "+endless+"; SELECT 6 * 7;", "stopped early", "42")

	term.press("SELECT 6 * 7; SELECT SUM(a.air * b.air + c.air * d.air * e.air) FROM "+endless+";\r", "(1 row)")
	term.press("\x03", "Interrupted.", "ravel> ")
	term.enter("SELECT 'dropped")
	term.press("?", "?") // The prompt shows a moment before the editor takes over Ctrl-C.
	term.press("\x03", "^C", "ravel> ")

	term.enter(".open days="+day360File, "Opened days")
	term.enter(".describe", "name a table: air, days")
	term.enter(".format parquet", "binary format")
	term.enter(".format jsonl")
	term.enter(".timer on")
	term.enter("SELECT 'https://example.com/a?signature=1';")
	term.enter("SELECT ';' AS a, -- not yet;")
	term.enter("6 * 7 AS b;", `{"a":";","b":42}`, "Time: ")
	term.press("\x04")
	term.wantStatus(succeeded)

	if saved, _ := os.ReadFile(history); strings.Contains(string(saved), "signature") {
		t.Errorf("the history has a signed URL:\n%s", saved)
	}
	term = start()
	term.enter("\x1b[A", "; │ 42")
	term.press(".quit\r")
	term.wantStatus(succeeded)
}

func TestBinaryFormatsStayOffTheTerminal(t *testing.T) {
	term := onTerminal(t, subprocess(t, "-f", "arrow", "SELECT 1"))
	term.press("", "arrow is a binary format")
	term.wantStatus(wrongUsage)
}
