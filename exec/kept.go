package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// kept holds rows that are to be read again: as the tiles that they
// came in, and on disk once the operator has had its share of memory.
type kept struct {
	env    *pipe.Env
	memory *budget.Budget
	disk   *scratch.File

	mu    sync.Mutex
	parts []*keptPart
	open  []*keptPart // by worker
}

type keptPart struct {
	partition int
	tiles     []*vec.Batch
	spilled   []scratch.Ref // the tiles after those
}

func newKept(env *pipe.Env) *kept {
	return &kept{env: env, memory: env.Memory.Child(), disk: scratch.NewFile(env.Disk()), open: make([]*keptPart, env.Threads)}
}

// fill takes all of a source's rows.
func (k *kept) fill(ctx context.Context, source pipe.Source) error {
	err := k.env.Drain(ctx, source, k.keep)
	slices.SortFunc(k.parts, func(a, b *keptPart) int { return cmp.Compare(a.partition, b.partition) })
	return err
}

func (k *kept) keep(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
	if b.Rows() == 0 {
		return nil
	}
	part, size := k.partOf(w), b.Footprint()
	if part.spilled == nil && k.env.Memory.Used()+size < k.memory.Share(budget.SharedRows) && k.memory.TryReserve(size) {
		part.tiles = append(part.tiles, b.Clone())
		return nil
	}
	ref, err := k.disk.PutBatch(b)
	part.spilled = append(part.spilled, ref)
	return err
}

func (k *kept) partOf(w *pipe.Worker) *keptPart {
	k.mu.Lock()
	defer k.mu.Unlock()
	if part := k.open[w.ID]; part == nil || part.partition != w.Partition {
		k.open[w.ID] = &keptPart{partition: w.Partition}
		k.parts = append(k.parts, k.open[w.ID])
	}
	return k.open[w.ID]
}

// rows returns them in the order in which they came.
func (k *kept) rows() pipe.Source { return pipe.Parts(len(k.parts), k.replay) }

func (k *kept) replay(_ context.Context, _ *pipe.Worker, part int, push pipe.Push) error {
	for _, tile := range k.parts[part].tiles {
		if err := push(tile); err != nil {
			return err
		}
	}
	var decoder scratch.Decoder
	for _, ref := range k.parts[part].spilled {
		tile, err := k.disk.GetBatch(ref, &decoder)
		if err == nil {
			err = push(tile)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *kept) close() {
	k.disk.Close()
	k.memory.ReleaseAll()
}
