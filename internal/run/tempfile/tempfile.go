// Package tempfile makes the files that hold what does not fit in memory.
package tempfile

import (
	"os"
	"sync"

	"github.com/ravelsql/ravel/internal/run/chore"
)

// quickBytes is the most that a file can have and still close in a fraction of a millisecond.
const quickBytes = 1 << 20

// File is a temporary file. Where the system allows, it loses its name at once,
// so that not even a crash leaves it behind.
type File struct {
	*os.File
	linked  bool // it still has a name
	removed sync.Once
}

// Create makes an empty file in a folder, or if that is "", in the system's.
func Create(folder string) (*File, error) {
	file, err := os.CreateTemp(folder, "ravel-spill-*")
	if err != nil {
		return nil, err
	}
	return &File{File: file, linked: os.Remove(file.Name()) != nil}, nil
}

// Remove closes the file and frees its space, which for a large one is a chore. It may be called again.
func (f *File) Remove(chores *chore.List) {
	f.removed.Do(func() {
		if info, err := f.Stat(); err == nil && info.Size() <= quickBytes {
			chores = nil
		}
		chores.Go(func() {
			if _ = f.Close(); f.linked {
				_ = os.Remove(f.Name())
			}
		})
	})
}
