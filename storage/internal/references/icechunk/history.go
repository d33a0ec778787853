package icechunk

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
)

// The fields of SnapshotInfo.
const infoID, infoParent, infoTime, infoMessage = 0, 1, 2, 3

// history is commits, the latest first.
type history struct {
	ids, messages []string
	times         []time.Time
}

func (h *history) add(id string, commit table, timeField, messageField int) {
	h.ids, h.messages = append(h.ids, id), append(h.messages, commit.text(messageField))
	h.times = append(h.times, time.UnixMicro(commit.GetInt64Slot(slot(timeField), 0)).UTC())
}

// List returns the columns of a table of the "branches", the "tags", or the "history" of a snapshot.
func (r *Repository) List(ctx context.Context, what, snapshot string) ([]grid.Slice, error) {
	if what == "history" {
		walk := r.historyInInfo
		if r.info == nil {
			walk = r.historyInFiles
		}
		h, err := walk(ctx, snapshot)
		dims := []string{"age"}
		return []grid.Slice{
			{Name: "snapshot", Dims: dims, Values: h.ids}, {Name: "committed", Dims: dims, Values: h.times}, {Name: "message", Dims: dims, Values: h.messages},
		}, err
	}
	kind := map[string]string{"branches": branch, "tags": tag}[what]
	if kind == "" {
		return nil, fault.New(fault.ErrQuery, "the source option list cannot be %q: it is branches, tags or history", what)
	}
	named, err := r.names(ctx, kind)
	names, dims := slices.Sorted(maps.Keys(named)), []string{"name"}
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = named[name]
	}
	return []grid.Slice{{Name: "name", Dims: dims, Values: names}, {Name: "snapshot", Dims: dims, Values: ids}}, err
}

func (r *Repository) historyInInfo(_ context.Context, id string) (h history, err error) {
	name := r.folder.Name() + "/repo"
	defer blame(name, &err)
	all, at := r.info.tables(repoSnapshots), 0
	if err := all.checkTexts(name, infoMessage); err != nil {
		return h, err
	}
	for at < all.count && spell(all.get(at).fixed(infoID, idBytes)) != id {
		at++
	}
	if at == all.count {
		return h, fault.New(fault.ErrQuery, "%s has no snapshot %s", r.folder.Name(), id)
	}
	for seen := map[int]bool{}; at >= 0; {
		if seen[at] {
			return h, damaged(name, "its history goes round in a circle")
		}
		seen[at] = true
		commit := all.get(at)
		h.add(spell(commit.fixed(infoID, idBytes)), commit, infoTime, infoMessage)
		at = int(commit.GetInt32Slot(slot(infoParent), 0))
	}
	return h, nil
}

func (r *Repository) historyInFiles(ctx context.Context, id string) (h history, err error) {
	defer blame("a snapshot of "+r.folder.Name(), &err)
	for seen := map[string]bool{}; id != ""; {
		if seen[id] {
			return h, damaged(r.folder.Name(), "its history goes round in a circle")
		}
		seen[id] = true
		snapshot, err := r.readSnapshot(ctx, id)
		if err != nil {
			return h, err
		}
		h.add(id, snapshot, snapshotTime, snapshotMessage)
		id = spell(snapshot.fixed(snapshotParent, idBytes))
	}
	return h, nil
}
