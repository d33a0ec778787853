package order

import (
	"context"
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	mostFanIn = 64
	// mostBufferBytes is for the one file that a worker writes at a time.
	mostBufferBytes = 256 << 10
	// A block is the rows of a spilled run that are read at a time. These bound its working memory.
	leastBlockBytes, mostBlockBytes = 4 << 10, 512 << 10
)

func (s *sink) blockBytes() int64 {
	return min(max(s.share/mostFanIn-spill.BufferBytes, leastBlockBytes), mostBlockBytes)
}

// blockRows returns how many rows like t's make a block.
func (s *sink) blockRows(t table) int {
	return int(max(1, s.blockBytes()*int64(t.len())/max(1, t.workingBytes())))
}

// fanIn is how many files are merged at once.
func (s *sink) fanIn() int {
	return int(min(max(s.share/(s.blockBytes()+spill.BufferBytes), 2), mostFanIn))
}

func closeAll(files []*spill.File) {
	for _, file := range files {
		file.Close()
	}
}

// newFile returns a file of the batches that fill pushes.
func (s *sink) newFile(fill func(pipe.Push) error) (*spill.File, error) {
	buffer := min(max(1<<bits.Len64(uint64(s.share/64)), spill.BufferBytes), mostBufferBytes)
	file := spill.NewFile(s.env, buffer)
	err := fill(file.Write)
	if err == nil {
		err = file.Flush()
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (s *sink) write(ctx context.Context, run table) (*spill.File, error) {
	return s.newFile(func(push pipe.Push) error {
		block, step := s.newTable(), s.blockRows(run)
		for lo := 0; lo < run.len() && ctx.Err() == nil; lo += step {
			block.view(run, lo, min(lo+step, run.len()))
			if err := push(vec.Table(block.len(), block...)); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

// spillHeld moves the runs in memory to disk.
func (s *sink) spillHeld(ctx context.Context) error {
	s.mu.Lock()
	runs := s.runs
	s.runs = nil
	s.mu.Unlock()
	for r, run := range runs {
		file, err := s.write(ctx, run)
		s.env.Memory.Release(run.bytes())
		if runs[r] = nil; err == nil {
			err = s.shelve(ctx, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// shelve takes over a spilled run. Whenever there are enough of one size they are
// merged, so the number of open files grows with the logarithm of the rows.
func (s *sink) shelve(ctx context.Context, file *spill.File) (err error) {
	for level := 0; err == nil; level++ {
		full := s.addFile(level, file)
		if full == nil {
			break
		}
		file, err = s.mergeToFile(ctx, full)
	}
	return err
}

// addFile adds a file to a level. If the level was full, it returns the files that were there.
func (s *sink) addFile(level int, file *spill.File) (full []*spill.File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.describe(", spilled")
	}
	if level == len(s.files) {
		s.files = append(s.files, nil)
	}
	if len(s.files[level]) == s.fanIn() {
		full, s.files[level] = s.files[level], nil
	}
	s.files[level] = append(s.files[level], file)
	return full
}

func (s *sink) mergeToFile(ctx context.Context, files []*spill.File) (*spill.File, error) {
	defer closeAll(files)
	return s.newFile(func(push pipe.Push) error {
		return s.mergeFiles(ctx, files, func(m *merger) error {
			return m.flush(ctx, s.blockRows(m.rows), len(m.rows), push)
		})
	})
}

// emitSpilled merges the smallest files until one merge can take the rest, and pushes its rows.
func (s *sink) emitSpilled(ctx context.Context, _ *pipe.Worker, push pipe.Push) error {
	if err := s.spillHeld(ctx); err != nil {
		return err
	}
	files := slices.Concat(s.files...)
	defer func() { closeAll(files) }()
	for fanIn := s.fanIn(); len(files) > fanIn; {
		n := min(fanIn, len(files)-fanIn+1)
		merged, err := s.mergeToFile(ctx, files[:n])
		if err != nil {
			return err
		}
		files = append(files[n:], merged)
	}
	return s.mergeFiles(ctx, files, func(m *merger) error { return m.flush(ctx, s.env.BatchCells, len(s.input), push) })
}

// cursor is the block of a spilled run that is being merged.
type cursor struct {
	reader      *spill.Reader
	block, keys table
	at          int
}

// mergeFiles gives a merger the next rows of all files, then calls flush, until none is left.
func (s *sink) mergeFiles(ctx context.Context, files []*spill.File, flush func(*merger) error) error {
	// A merge of two files cannot be made smaller, so only what a worker's share covers is charged.
	size := min(s.share, int64(len(files))*(s.blockBytes()+spill.BufferBytes))
	if err := s.env.Memory.Reserve(size, who); err != nil {
		return err
	}
	defer s.env.Memory.Release(size)
	cursors := make([]*cursor, len(files))
	for i, file := range files {
		reader, err := file.Reader()
		if err != nil {
			return err
		}
		cursors[i] = &cursor{reader: reader}
	}
	for m := s.newMerger(); m.wanted > 0 && ctx.Err() == nil; {
		var err error
		if cursors, err = s.refill(cursors); err != nil || len(cursors) == 0 {
			return err
		}
		// No row that is still on disk sorts before the earliest end of a block.
		bound := slices.MinFunc(cursors, func(a, b *cursor) int {
			return sortkey.Compare(s.keys, a.keys, a.keys.len()-1, b.keys, b.keys.len()-1)
		}).keys
		for _, c := range cursors {
			end := s.through(c.keys, bound, bound.len()-1)
			m.take(c.block, c.at, end)
			c.at = end
		}
		if err := flush(m); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// refill reads a block for each cursor that needs one, and drops those that have ended.
func (s *sink) refill(cursors []*cursor) ([]*cursor, error) {
	live := cursors[:0]
	for _, c := range cursors {
		if c.block == nil || c.at == c.block.len() {
			b, err := c.reader.Next()
			if err != nil {
				return nil, err
			}
			if b == nil {
				continue
			}
			c.block, c.keys, c.at = b.Cols, s.keysOf(c.keys, b.Cols), 0
		}
		live = append(live, c)
	}
	return live, nil
}
