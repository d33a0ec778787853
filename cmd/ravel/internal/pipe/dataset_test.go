package pipe

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// asked registers five bytes as d, starts their sum as request 1, and returns the number of the ask for them.
func asked(c client) int64 {
	c.Helper()
	variable := fields{"name": "v", "dims": []string{"x"}, "shape": []int{5}, "type": "uint8", "lazy": true}
	c.succeed(fields{"op": "register", "name": "d", "dataset": fields{"number": 7, "variables": []fields{variable}}})
	question := c.succeed(fields{"id": 1, "op": "query", "sql": "SELECT sum(v) FROM d"}).Ask
	if question == nil || question.Dataset != 7 || question.Variable != "v" || question.Start[0] != 0 || question.Shape[0] != 5 {
		c.Fatalf("got the ask %+v", question)
	}
	return question.Number
}

func TestCellsComeInParts(t *testing.T) {
	c := greeted(t)
	number := asked(c)
	c.send(fields{"op": "cells", "ask": number}, 1, 2)
	c.send(fields{"op": "cells", "ask": number}, 3, 4, 5)
	if rows := c.rows(c.receive()); rows[0] != "15" {
		t.Errorf("got %v", rows)
	}
	c.send(fields{"op": "unregister", "name": "d"})
	if first, second := c.receive(), c.receive(); first.Released+second.Released != 7 {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestCellsComeInSlotsThatAreFreed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("memory is not shared")
	}
	for _, slots := range []int{spareSlots, spareSlots + 1} { // copied out, and borrowed
		c, path := greeted(t), filepath.Join(t.TempDir(), "slots")
		memory := make([]byte, 8*slots)
		copy(memory[8:], []byte{1, 2, 3, 4, 5, 100})
		if err := os.WriteFile(path, memory, 0o600); err != nil {
			t.Fatal(err)
		}
		c.succeed(fields{"op": "share", "path": path, "slot_bytes": 8})
		if r := c.succeed(fields{"op": "cells", "ask": asked(c), "slot": 1, "length": 5}); r.Free == nil || *r.Free != 1 {
			t.Fatalf("got %+v", r)
		}
		if rows := c.rows(c.receive()); rows[0] != "15" {
			t.Errorf("got %v", rows)
		}
	}
}

func TestABadAnswerIsTheQuerysError(t *testing.T) {
	for want, answer := range map[string]fields{"no tape": {"failure": "no tape"}, "more cells": {}, "length cannot be": {"length": "six"}} {
		c := greeted(t)
		answer["op"], answer["ask"] = "cells", asked(c)
		c.send(answer, make([]byte, 6)...)
		if r := c.receive(); r.ID != 1 || r.Error == nil || !strings.Contains(r.Error.Message, want) {
			t.Errorf("got %+v, want %s", r.Error, want)
		}
	}
}

func TestCancellingWithdrawsAnAsk(t *testing.T) {
	c := greeted(t)
	number := asked(c)
	if r := c.ask(fields{"id": 1, "op": "cancel"}); r.Withdrawn != number {
		t.Fatalf("got %+v", r)
	}
	if r := c.receive(); r.Error == nil || r.Error.Kind != "cancelled" {
		t.Errorf("got %+v", r.Error)
	}
	c.send(fields{"op": "cells", "ask": number}, 1, 2, 3, 4, 5)
	if rows := c.rows(c.succeed(fields{"op": "query", "sql": "SELECT count(*) FROM d"})); rows[0] != "5" {
		t.Errorf("after a late answer, got %v", rows)
	}
}
