package pipe

import (
	"context"
	"time"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/stats"
)

const progressInterval = 100 * time.Millisecond

type progressEntry struct {
	ChunksDone     int64 `json:"chunks_done"`
	ChunksExpected int64 `json:"chunks_expected"`
	BytesRead      int64 `json:"bytes_read"`
}

// reportingProgress returns a context whose statements tell the client how far they have come.
func (c *call) reportingProgress(ctx context.Context) context.Context {
	last := time.Now()
	return ravel.WithHooks(ctx, stats.Hooks{Progress: func(p stats.Progress) {
		if time.Since(last) >= progressInterval {
			last = time.Now()
			c.send(&reply{ID: c.ID, Progress: &progressEntry{p.ChunksDone, p.ChunksExpected, p.BytesRead}})
		}
	}})
}
