package pipe

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// gridEntry is a gridding.Outline, in the protocol's terms.
type gridEntry struct {
	Dims    []int          `json:"dims,omitempty"`
	Unnamed []string       `json:"unnamed,omitempty"`
	Columns []columnEntry  `json:"columns"`
	Attrs   map[string]any `json:"attrs,omitempty"`
}

type columnEntry struct {
	Attrs     map[string]any `json:"attrs,omitempty"`
	Auxiliary bool           `json:"auxiliary,omitempty"`
	Over      []int          `json:"over,omitempty"`
	Counts    bool           `json:"counts,omitempty"`
	Falls     bool           `json:"falls,omitempty"`
	Order     []byte         `json:"order,omitempty"`
}

// describingGrid returns a context whose queries put their result's grid in a reply.
func describingGrid(ctx context.Context, last *reply) context.Context {
	return caller.WithWatcher(ctx, func(ctx context.Context, session grid.Session, root plan.Node) {
		o := gridding.NewOutline(ctx, session, root)
		last.Grid = &gridEntry{Dims: o.Dims, Unnamed: o.Unnamed, Attrs: attrsOf(o.Attrs)}
		for _, c := range o.Columns {
			last.Grid.Columns = append(last.Grid.Columns, columnEntry{attrsOf(c.Attrs), c.Auxiliary, c.Over, c.Counts, c.Falls, streamOf(c.Order)})
		}
	})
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

// streamOf returns an axis as an Arrow stream, or nil if there is none or it has a date that Arrow lacks.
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
