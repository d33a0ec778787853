// Package icechunk reads Icechunk repositories, of specifications 1 and 2, as stores for the Zarr reader.
//
// A branch or a tag names a snapshot, which has the metadata of every array and the regions of its
// manifests. A manifest says where the chunks of its region are, and is read when one of them is.
package icechunk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Format is the format's name for users.
const Format = "Icechunk"

// The fields of Repo, of its Refs and of its RepoStatus.
const (
	repoTags, repoBranches, repoSnapshots, repoStatus, repoConfig = 1, 2, 4, 5, 9
	refName, refSnapshot                                          = 0, 1
	statusAvailability, statusReason                              = 0, 2

	offline = 2
)

// The kinds of name.
const branch, tag = "branch", "tag"

// Version picks a snapshot by at most one of its fields. With none, it is the branch main.
type Version struct{ Branch, Tag, Snapshot string }

// Repository is the names and the history of snapshots.
type Repository struct {
	folder source.Store
	info   *table // the file "repo", which specification 1 lacks
}

// Open recognises a repository. If the folder is not one, the error is a fault.ErrNotFound.
func Open(ctx context.Context, folder source.Store) (_ *Repository, err error) {
	defer blame(folder.Name()+"/repo", &err)
	r := &Repository{folder: folder}
	info, err := readFile(ctx, folder.File("repo"), repoFile, nil)
	if err == nil {
		status := info.child(repoStatus)
		if status.GetByteSlot(slot(statusAvailability), 0) == offline {
			return nil, fault.New(fault.ErrIO, "%s has been taken offline: %q", folder.Name(), status.text(statusReason))
		}
		r.info = &info
		return r, nil
	}
	if !errors.Is(err, fault.ErrNotFound) && !errors.Is(err, fault.ErrPermission) && !errors.Is(err, errForeign) {
		if _, notFolder := folder.List(ctx, "repo"); notFolder != nil {
			return nil, err
		}
	}
	_, err = r.readRef(ctx, branch, "main")
	return r, err
}

// Resolve returns the id of a version's snapshot.
func (r *Repository) Resolve(ctx context.Context, v Version) (string, error) {
	kind, name := branch, cmp.Or(v.Branch, "main")
	switch {
	case v.Branch != "" && v.Tag+v.Snapshot != "", v.Tag != "" && v.Snapshot != "":
		return "", fault.New(fault.ErrQuery, "only one of the options branch, tag and snapshot may be set")
	case v.Snapshot != "" && !isID(strings.ToUpper(v.Snapshot)):
		return "", fault.New(fault.ErrQuery, "the `snapshot` %q is not an id, which has 20 letters and digits", v.Snapshot)
	case v.Snapshot != "":
		return strings.ToUpper(v.Snapshot), nil
	case v.Tag != "":
		kind, name = tag, v.Tag
	}
	if r.info == nil {
		id, err := r.readRef(ctx, kind, name)
		if !errors.Is(err, fault.ErrNotFound) {
			return id, err
		}
	}
	ids, err := r.names(ctx, kind)
	if ids[name] != "" || err != nil && r.info != nil {
		return ids[name], err
	}
	return "", fault.New(fault.ErrQuery, "%s has no %s %q%s", r.folder.Name(), kind, name, suggest.HintOrList(name, "names", slices.Sorted(maps.Keys(ids))))
}

func isID(text string) bool { return len(text) == 20 && strings.Trim(text, crockford) == "" }

// readRef reads a name of specification 1, where a deleted tag stays beside its tombstone.
func (r *Repository) readRef(ctx context.Context, kind, name string) (string, error) {
	key := "refs/" + kind + "." + name + "/ref.json"
	file := r.folder.File(key)
	text, err := file.ReadAll(ctx, nil, limits.MetadataBytes)
	if err != nil {
		return "", err
	}
	var ref struct{ Snapshot string }
	if json.Unmarshal(text, &ref) != nil || !isID(ref.Snapshot) {
		return "", damaged(file.Name(), "it names no snapshot")
	}
	if kind == tag {
		_, err = r.folder.File(key+".deleted").ReadAll(ctx, nil, limits.MetadataBytes)
		if !errors.Is(err, fault.ErrNotFound) {
			return "", cmp.Or(err, fault.ErrNotFound)
		}
	}
	return ref.Snapshot, nil
}

// names returns the snapshot of each branch, or of each tag.
func (r *Repository) names(ctx context.Context, kind string) (ids map[string]string, err error) {
	ids = map[string]string{}
	if r.info != nil {
		defer blame(r.folder.Name()+"/repo", &err)
		refs, snapshots := r.info.tables(map[string]int{branch: repoBranches, tag: repoTags}[kind]), r.info.tables(repoSnapshots)
		if err := refs.checkTexts(r.folder.Name(), refName); err != nil {
			return nil, err
		}
		for i := range refs.count {
			ref := refs.get(i)
			ids[ref.text(refName)] = spell(snapshots.get(int(ref.GetUint32Slot(slot(refSnapshot), 0))).fixed(infoID, idBytes))
		}
		return ids, nil
	}
	entries, err := r.folder.List(ctx, "refs")
	for _, entry := range entries {
		if name, found := strings.CutPrefix(entry.Name, kind+"."); found {
			id, err := r.readRef(ctx, kind, name)
			if err == nil {
				ids[name] = id
			} else if !errors.Is(err, fault.ErrNotFound) {
				return nil, err
			}
		}
	}
	return ids, err
}

// readSnapshot does not have the file watched, since it never changes.
func (r *Repository) readSnapshot(ctx context.Context, id string) (table, error) {
	file := r.folder.File("snapshots/" + id)
	source.HoldsChunks(file)
	snapshot, err := readFile(ctx, file, snapshotFile, nil)
	if errors.Is(err, fault.ErrNotFound) {
		err = fault.New(fault.ErrIO, "%s has no snapshot %s", r.folder.Name(), id)
	}
	return snapshot, err
}

// expand returns the URL of vcc://name/path, which is relative to a container in the configuration.
func (r *Repository) expand(location string) (_ string, err error) {
	rest, relative := strings.CutPrefix(location, "vcc://")
	if !relative {
		return location, nil
	}
	name, path, _ := strings.Cut(rest, "/")
	if r.info != nil {
		defer blame(r.folder.Name()+"/repo", &err)
		for _, container := range flexRoot(r.info.items(repoConfig, 1)).get("virtual_chunk_containers").members {
			if string(container.get("name").bytes()) == name {
				return strings.TrimSuffix(string(container.get("url_prefix").bytes()), "/") + "/" + path, nil
			}
		}
	}
	return "", fault.New(fault.ErrCorrupt, "%s refers to the virtual chunk container %q, which its configuration lacks", r.folder.Name(), name)
}
