package icechunk

import (
	"context"
	"encoding/binary"
	"strings"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/references"
)

// The fields of Snapshot, NodeSnapshot, ArrayNodeData and ManifestRef.
const (
	snapshotParent, snapshotNodes, snapshotTime, snapshotMessage = 1, 2, 3, 4
	nodeID, nodePath, nodeMetadata, nodeType, nodeData           = 0, 1, 2, 3, 4
	arrayManifests                                               = 2
	regionManifest, regionExtents                                = 0, 1

	arrayNode = 1
)

// snapshot is a format.Mapped.
type snapshot struct {
	*references.Store
	repository *Repository
	arrays     map[string]*array
	manifests  *references.Tables[string, *manifest]
}

type array struct {
	id      []byte
	regions tables       // each with its manifest
	latest  atomic.Int64 // the region of the last chunk, where the search for the next begins
}

// Snapshot reads one into an empty store. It reads no manifest.
func (r *Repository) Snapshot(ctx context.Context, id string, store *references.Store) (_ format.Mapped, err error) {
	root, err := r.readSnapshot(ctx, id)
	if err != nil {
		return nil, err
	}
	name := store.Name() + "/snapshots/" + id
	defer blame(name, &err)
	s := &snapshot{Store: store, repository: r, arrays: map[string]*array{}, manifests: references.NewTables[string, *manifest](store)}
	nodes := root.tables(snapshotNodes)
	if err := nodes.checkTexts(name, nodePath); err != nil {
		return nil, err
	}
	// A repository need not have a node at its root, and a new one has none at all.
	err = s.Add("zarr.json", format.Chunk{Inline: []byte(`{"zarr_format": 3, "node_type": "group"}`)})
	for i := 0; i < nodes.count && err == nil; i++ {
		node := nodes.get(i)
		path := strings.Trim(node.text(nodePath), "/")
		if node.GetByteSlot(slot(nodeType), 0) == arrayNode {
			s.arrays[path] = &array{id: node.fixed(nodeID, nodeIDBytes), regions: node.child(nodeData).tables(arrayManifests)}
		}
		err = s.Add(strings.TrimPrefix(path+"/zarr.json", "/"), format.Chunk{Inline: node.items(nodeMetadata, 1)})
	}
	return s, err
}

func (s *snapshot) Find(ctx context.Context, path string, index []int, _ string) (_ format.Chunk, err error) {
	defer blame("a snapshot or a manifest of "+s.Name(), &err)
	a := s.arrays[path]
	if a == nil {
		return format.Chunk{}, damaged(s.Name(), "the group "+path+" has the metadata of an array")
	}
	for i, first := 0, int(a.latest.Load()); i < a.regions.count; i++ {
		at := (first + i) % a.regions.count
		region := a.regions.get(at)
		if !holds(region.items(regionExtents, 8), index) {
			continue
		}
		a.latest.Store(int64(at))
		id := string(region.fixed(regionManifest, idBytes))
		m, err := s.manifests.Get(ctx, id, func(h *cache.Handle[*manifest]) error { return s.load(ctx, spell([]byte(id)), h) })
		if err != nil {
			return format.Chunk{}, err
		}
		if ref, found := m.find(a.id, index); found {
			return s.interpret(ctx, m, ref)
		}
		break
	}
	return format.Chunk{Absent: true}, nil
}

// holds reports whether a chunk is in a region, which has a start and an end along each dimension.
func holds(extents []byte, index []int) bool {
	for d, position := range index {
		if from, to := binary.LittleEndian.Uint32(extents[8*d:]), binary.LittleEndian.Uint32(extents[8*d+4:]); int64(position) < int64(from) || int64(position) >= int64(to) {
			return false
		}
	}
	return true
}
