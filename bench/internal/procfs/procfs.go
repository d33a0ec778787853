// Package procfs reads what Linux tells of processes and of the machine. Elsewhere every answer is zero.
package procfs

import (
	"os"
	"strconv"
	"strings"
	"time"
)

const samplingPeriod = 5 * time.Millisecond

// Field returns the value of the first "name: value" line in a file under /proc.
func Field(file, name string) string {
	text, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// Bytes returns a field that is a size in kB.
func Bytes(file, name string) int64 {
	kB, _ := strconv.ParseInt(strings.TrimSuffix(Field(file, name), " kB"), 10, 64)
	return kB << 10
}

// Watch samples a process's resident memory until peak is called.
func Watch(pid int) (peak func() int64) {
	stop, result := make(chan struct{}), make(chan int64)
	go func() {
		ticker := time.NewTicker(samplingPeriod)
		defer ticker.Stop()
		for highest := int64(0); ; {
			highest = max(highest, Bytes(strconv.Itoa(pid)+"/status", "VmRSS"))
			select {
			case <-ticker.C:
			case <-stop:
				result <- highest
				return
			}
		}
	}()
	return func() int64 {
		close(stop)
		return <-result
	}
}
