package source

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// checkKey refuses a key that could lead outside a store. The root is "".
// Backslashes count as separators, as they do on Windows and on some servers.
func checkKey(store Store, key string) error {
	if !contained(key) {
		return fault.New(fault.ErrPermission, "the name %q leads outside %s", key, store.Name())
	}
	return nil
}

func contained(key string) bool {
	if strings.HasPrefix(key, "/") || strings.HasPrefix(key, `\`) || strings.ContainsRune(key, 0) {
		return false
	}
	if !strings.Contains(key, "..") {
		return true
	}
	return !slices.Contains(strings.Split(strings.ReplaceAll(key, `\`, "/"), "/"), "..")
}

// joinKey puts a slash between a folder and a name, if both are there. Unlike
// path.Join it never resolves "..", which has to reach checkKey.
func joinKey(folder, name string) string {
	if folder == "" || name == "" || strings.HasSuffix(folder, "/") {
		return folder + name
	}
	return folder + "/" + name
}

// folderPrefix returns what the keys in a folder start with.
func folderPrefix(folder string) string {
	if folder == "" {
		return ""
	}
	return folder + "/"
}

// cleanKey drops empty and "." elements from a contained key. The root is "".
func cleanKey(key string) string {
	if key != "." && fs.ValidPath(key) {
		return key
	}
	return path.Clean("/" + key)[1:]
}

// sortEntries orders a listing by name. Of a file and a folder with one name,
// which object stores allow, the folder stays.
func sortEntries(entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int {
		if a.Name != b.Name || a.Folder == b.Folder {
			return strings.Compare(a.Name, b.Name)
		}
		if a.Folder {
			return -1
		}
		return 1
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Name == b.Name })
}

// Sub returns the part of a store that is below a folder.
func Sub(store Store, folder string) Store {
	if contained(folder) {
		if folder = cleanKey(folder); folder == "" {
			return store
		}
	}
	return &subStore{store, folder}
}

type subStore struct {
	Store
	folder string
}

func (s *subStore) File(key string) File {
	if err := checkKey(s, key); err != nil {
		return failedFile{key, err}
	}
	return s.Store.File(joinKey(s.folder, key))
}

func (s *subStore) List(ctx context.Context, folder string) ([]Entry, error) {
	if err := checkKey(s, folder); err != nil {
		return nil, err
	}
	return s.Store.List(ctx, joinKey(s.folder, folder))
}

func (s *subStore) Name() string { return joinKey(s.Store.Name(), s.folder) }

// failedFile fails every read with one error.
type failedFile struct {
	name string
	err  error
}

func (f failedFile) ReadAt(context.Context, []byte, int64) error            { return f.err }
func (f failedFile) ReadAll(context.Context, []byte, int64) ([]byte, error) { return nil, f.err }
func (f failedFile) ReadHead(context.Context, int64) ([]byte, int64, error) { return nil, 0, f.err }
func (f failedFile) ReadTail(context.Context, int64) ([]byte, int64, error) { return nil, 0, f.err }
func (f failedFile) Size(context.Context) (int64, error)                    { return 0, f.err }
func (f failedFile) Release()                                               {}
func (f failedFile) Name() string                                           { return f.name }
func (f failedFile) Remote() bool                                           { return false }
