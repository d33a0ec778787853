package block

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// step is one partition of a sweep. Workers decode their steps side by side, and then follow one another
// from band to band of the lanes, so that each band meets the steps in order and no operator needs a lock.
type step struct {
	bands  []map[*pipe.Env]any // what the operators carry; shared by the steps of one block
	before []chan struct{}     // nil in a block's first step
	passed []chan struct{}     // by band; each carries one signal, and is then empty for a later step
}

func (o *Operator) nextStep(previous *step, region *pipe.Region) *step {
	s := new(step)
	if steps := len(o.Node.Tiling.Parts[o.Node.Tiling.Fastest]); region.Number%steps > 0 {
		s.bands, s.before = previous.bands, previous.passed
	} else {
		tiles := o.newTiler().tilesOf(region.Box)
		for range tiles.Count() / len(tiles.Parts[tiles.Fastest]) {
			s.bands = append(s.bands, map[*pipe.Env]any{})
		}
	}
	if spare, ok := o.spareSignals.Get().(*[]chan struct{}); ok && len(*spare) == len(s.bands) {
		s.passed = *spare
	}
	for len(s.passed) < len(s.bands) {
		s.passed = append(s.passed, make(chan struct{}, 1))
	}
	return s
}

// await returns once the step before has left a band. It is called once for each.
func (s *step) await(ctx context.Context, w *pipe.Worker, band int) error {
	if s.before == nil {
		return nil
	}
	return w.Await(ctx, meter.WaitWorker, s.before[band])
}
