package staging

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// resolve returns the absolute path that the target names once symbolic links are followed.
func (t Target) resolve() (string, error) {
	switch {
	case t.Path == "":
		return "", fault.New(fault.ErrQuery, "the output path is empty")
	case strings.Contains(t.Path, "://"):
		return "", fault.New(fault.ErrUnsupported, "writing to a URL is not supported; give a local path")
	}
	path := t.Path
	if !filepath.IsAbs(path) && filepath.VolumeName(path) == "" && !os.IsPathSeparator(path[0]) {
		// Not filepath.Abs, which would cancel ".." against a link.
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + string(filepath.Separator) + path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved, nil
	}
	folder, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	resolved, err := filepath.EvalSymlinks(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.New(fault.ErrNotFound, "cannot write %s: the folder %s does not exist", t.Path, filepath.Dir(filepath.Clean(t.Path)))
	} else if err != nil {
		return "", fault.New(fault.ErrIO, "cannot write %s: %w", t.Path, err)
	}
	return filepath.Join(resolved, name), nil
}

// check returns what is at the resolved path, or nil, if it may be replaced.
func (t Target) check(path string) (fs.FileInfo, error) {
	old, err := os.Lstat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := t.checkSources(path, old); err != nil {
		return nil, err
	}
	switch {
	case old == nil:
		return nil, nil
	case old.IsDir() && t.Partitioned && !holdsOnlyPartitions(path):
		return nil, t.refuse("it is a folder that holds something besides partitions")
	case old.IsDir() && !t.Partitioned && !isZarrStore(path):
		return nil, t.refuse("it is a folder that is not a Zarr store")
	case !old.IsDir() && !old.Mode().IsRegular() && old.Mode()&fs.ModeSymlink == 0:
		return nil, t.refuse("it is not a regular file")
	case !t.Overwrite:
		return nil, fault.New(fault.ErrPermission, "%s already exists; to replace it, use --overwrite, or OVERWRITE in COPY", t.Path)
	}
	return old, nil
}

func (t Target) refuse(reason string) error {
	return fault.New(fault.ErrPermission, "will not write %s: %s", t.Path, reason)
}

// checkSources compares files rather than names, so that neither links nor letter case can disguise one.
func (t Target) checkSources(path string, old fs.FileInfo) error {
	around := enclosing(t.Path, path)
	for _, source := range t.Sources {
		info, err := os.Stat(source)
		switch {
		case err != nil:
			continue
		case old != nil && os.SameFile(info, old):
			return t.refuse("the query reads it")
		case includes(around, info):
			return t.refuse("it is inside " + source + ", which the query reads")
		case old == nil:
			continue
		}
		if includes(enclosing(append(linksIn(source), source)...), old) {
			return t.refuse("it holds data of " + source + ", which the query reads")
		}
	}
	return nil
}

// enclosing returns what paths name and every folder above, both as written and with links followed.
func enclosing(paths ...string) (infos []fs.FileInfo) {
	seen := map[string]bool{}
	for _, path := range paths {
		written, _ := filepath.Abs(path)
		resolved, _ := filepath.EvalSymlinks(written)
		for _, at := range []string{written, resolved} {
			for ; at != "" && !seen[at]; at = filepath.Dir(at) {
				seen[at] = true
				if info, err := os.Stat(at); err == nil {
					infos = append(infos, info)
				}
			}
		}
	}
	return infos
}

// linksIn returns the symbolic links directly in a folder: a store can borrow another's arrays.
func linksIn(folder string) (links []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink != 0 {
			links = append(links, filepath.Join(folder, entry.Name()))
		}
	}
	return links
}

func includes(infos []fs.FileInfo, wanted fs.FileInfo) bool {
	return slices.ContainsFunc(infos, func(info fs.FileInfo) bool { return os.SameFile(info, wanted) })
}

func isZarrStore(folder string) bool {
	return slices.ContainsFunc([]string{"zarr.json", ".zgroup", ".zarray"}, func(name string) bool {
		info, err := os.Stat(filepath.Join(folder, name))
		return err == nil && info.Mode().IsRegular()
	})
}

// PartitionName is the name of a partition's file, before its extension.
const PartitionName = "data_0"

// holdsOnlyPartitions reports whether all that is in a folder is such as year=2020/data_0.parquet.
func holdsOnlyPartitions(folder string) bool {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == folder:
			return err
		case entry.IsDir() && strings.Contains(entry.Name(), "="):
			return nil
		case entry.Type().IsRegular() && filepath.Dir(path) != folder && strings.HasPrefix(entry.Name(), PartitionName+"."):
			return nil
		default:
			return fs.ErrInvalid
		}
	}) == nil
}
