package budget

import (
	"os"
	"strconv"
	"strings"
)

// unknownMachine is the memory assumed where the system does not say.
const unknownMachine = 8 << 30

// Default returns half of the machine's memory, or of the container's if that is less.
func Default() int64 {
	size := physical()
	if size <= 0 {
		size = unknownMachine
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(path)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && limit > 0 {
			size = min(size, limit)
		}
	}
	return size / 2
}
