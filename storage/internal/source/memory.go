package source

import "context"

// Memory returns a File that reads from data, which must not change.
func Memory(name string, data []byte) File { return &memoryFile{name, data} }

type memoryFile struct {
	name string
	data []byte
}

func (f *memoryFile) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	if err := checkRange(f.name, offset, len(dst), int64(len(f.data))); err != nil {
		return err
	}
	count(ctx, copy(dst, f.data[offset:]))
	return nil
}

func (f *memoryFile) ReadAll(ctx context.Context, buf []byte, limit int64) ([]byte, error) {
	return readAll(ctx, f, buf, limit)
}

func (f *memoryFile) ReadHead(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, f, head, n)
}

func (f *memoryFile) ReadTail(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, f, tail, n)
}

func (f *memoryFile) Size(context.Context) (int64, error) { return int64(len(f.data)), nil }
func (f *memoryFile) Release()                            {}
func (f *memoryFile) Name() string                        { return f.name }
func (f *memoryFile) Remote() bool                        { return false }
