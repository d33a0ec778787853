package pipe

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// gridEntry is a gridding.Outline, in the protocol's terms.
type gridEntry struct {
	Dims       []int            `json:"dims,omitempty"`
	Unnamed    []string         `json:"unnamed,omitempty"`
	Columns    []columnEntry    `json:"columns"`
	Attrs      map[string]any   `json:"attrs,omitempty"`
	Kept       bool             `json:"kept,omitempty"`
	Companions []companionEntry `json:"companions,omitempty"`
}

type columnEntry struct {
	Attrs     map[string]any `json:"attrs,omitempty"`
	Auxiliary bool           `json:"auxiliary,omitempty"`
	Over      []int          `json:"over,omitempty"`
	Counts    bool           `json:"counts,omitempty"`
	Falls     bool           `json:"falls,omitempty"`
	Order     []byte         `json:"order,omitempty"`
	Keys      []byte         `json:"keys,omitempty"`
}

type companionEntry struct {
	Name      string         `json:"name"`
	Dims      []string       `json:"dims,omitempty"`
	Shape     []int          `json:"shape,omitempty"`
	Attrs     map[string]any `json:"attrs,omitempty"`
	Auxiliary bool           `json:"auxiliary,omitempty"`
	Bytes     int            `json:"bytes"`
}

// describingGrid returns a context whose queries put their result's grid in a reply. It
// has no companions, which most callers do not want read: those take a request of their own.
func describingGrid(ctx context.Context, last *reply) context.Context {
	return caller.WithWatcher(ctx, func(ctx context.Context, state *statement.State, query string, root plan.Node) {
		sketch := gridding.NewSketch(root, query)
		if o, err := sketch.Outline(ctx, state.Session, gridding.Options{Alone: true}, nil); err == nil { // the scan reports an error
			last.Grid, last.sketch = entryOf(o), sketch
		}
	})
}

// keepGrid holds on to what a later request needs to complete a result's grid, if the caller has asked.
func (c *call) keepGrid(last *reply) {
	if c.Keep && last.Grid != nil && last.sketch != nil && last.Error == nil && len(last.sketch.Datasets()) > 0 {
		c.sketches[c.ID], last.Grid.Kept = last.sketch, true
	}
}

// completeGrid describes the grid of an earlier result again, with its companions.
func (c *call) completeGrid(ctx context.Context, last *reply) error {
	c.mu.Lock()
	sketch := c.sketches[c.Of]
	c.mu.Unlock()
	if sketch == nil {
		return fault.New(fault.ErrNotFound, "no grid is kept of request %d", c.Of)
	}
	defer func() {
		for _, dataset := range sketch.Datasets() {
			if dataset.Release != nil {
				dataset.Release()
			}
		}
	}()
	// Only a statement may read, since it is what keeps to the memory limit.
	var failure error
	result, err := c.engine.Query(caller.WithWatcher(ctx, func(ctx context.Context, state *statement.State, _ string, _ plan.Node) {
		failure = fillGrid(ctx, state, sketch, c.Dims, last)
	}), "SELECT NULL")
	if err != nil {
		return err
	}
	result.Release()
	return failure
}

func fillGrid(ctx context.Context, state *statement.State, sketch *gridding.Sketch, dims []string, last *reply) error {
	reserve := func(bytes int64) error { return state.Memory.Reserve(3*bytes, "the coordinates of a grid") } // as read, in order, and in the reply
	o, err := sketch.Outline(ctx, state.Session, gridding.Options{Dims: dims}, reserve)
	if err != nil {
		return err
	}
	last.Grid = entryOf(o)
	for _, c := range o.Companions {
		stream := streamOf(c.Values)
		if stream == nil {
			return fault.New(fault.ErrValue, "%s has a date that Arrow lacks", c.Name)
		}
		last.payload = append(last.payload, stream...)
		last.Grid.Companions = append(last.Grid.Companions, companionEntry{c.Name, c.DimNames, c.Shape, attrsOf(c.Attrs), c.Auxiliary, len(stream)})
	}
	return nil
}

func entryOf(o *gridding.Outline) *gridEntry {
	entry := &gridEntry{Dims: o.Dims, Unnamed: o.Unnamed, Attrs: attrsOf(o.Attrs)}
	for _, c := range o.Columns {
		if len(o.Companions) == 0 {
			c.Keys = nil
		}
		entry.Columns = append(entry.Columns, columnEntry{attrsOf(c.Attrs), c.Auxiliary, c.Over, c.Counts, c.Falls, streamOf(c.Order), streamOf(c.Keys)})
	}
	return entry
}

// attrsOf keeps numbers as numbers, which the text in an Arrow field's metadata cannot.
func attrsOf(attrs types.Attrs) map[string]any {
	typed := map[string]any{}
	for _, attr := range attrs {
		text := arrowconv.AttrText(attr.Value)
		if _, isText := attr.Value.(string); isText || !json.Valid([]byte(text)) {
			typed[attr.Name] = text
		} else {
			typed[attr.Name] = json.RawMessage(text)
		}
	}
	return typed
}

// streamOf returns values as an Arrow stream, or nil if there is none or it has a date that Arrow lacks.
func streamOf(values *vec.Vector) []byte {
	if values == nil {
		return nil
	}
	record, err := arrowconv.NewEncoder([]types.Field{{Type: values.Type}}, memory.DefaultAllocator).Record(vec.Table(values.Len(), values))
	if err != nil {
		return nil
	}
	defer record.Release()
	var encoded bytes.Buffer
	if stream := ipc.NewWriter(&encoded, ipc.WithSchema(record.Schema())); stream.Write(record) != nil || stream.Close() != nil {
		return nil
	}
	return encoded.Bytes()
}
