package split

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// fingerprint hashes what two processes must agree on for their tasks to fit together.
// It reads the axes that the query names, and costs the sum of them.
func fingerprint(ctx context.Context, session grid.Session, root plan.Node) (string, error) {
	h := hasher{sha256.New()}
	for n, depth := range plan.Walk(root) {
		name, detail := plan.Describe(n)
		h.add(depth, name, detail, plan.Method(n), plan.TypesOf(n.Columns()))
		if scan, ok := n.(*plan.Scan); ok {
			if err := h.addScan(ctx, session, scan); err != nil {
				return "", err
			}
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:16]), nil
}

type hasher struct{ hash.Hash }

func (h hasher) add(values ...any) { _, _ = fmt.Fprintln(h, values...) } // a hash never fails

func (h hasher) addScan(ctx context.Context, session grid.Session, scan *plan.Scan) error {
	for _, dim := range scan.Dims {
		h.add(dim.Name, dim.Len)
	}
	// The same predicate could select other chunks where floats round differently.
	d := newDriver(scan)
	for box := range d.blocks.Boxes(d.all) {
		for _, positions := range box {
			h.addRanges(positions)
		}
	}
	for _, read := range slices.Concat(scan.Reads, scan.Unread) {
		v := read.Variable
		if v == nil || v.Unsupported != nil {
			continue
		}
		h.add(v.Name, v.Type, v.Attrs, v.Stored, v.Chunks)
		for _, dim := range v.Dims {
			h.add(dim.Name)
		}
		if encoded, ok := v.Cells.(grid.Encoded); ok {
			encoded.WriteEncoding(h)
		}
		if v.Axis != nil {
			values, err := session.Axis(ctx, v)
			if err != nil {
				return err
			}
			h.addValues(values)
		}
	}
	return nil
}

func (h hasher) addRanges(ranges grid.Ranges) {
	encoded := binary.AppendUvarint(nil, uint64(len(ranges)))
	for _, r := range ranges {
		encoded = binary.AppendUvarint(binary.AppendUvarint(encoded, uint64(r.Lo)), uint64(r.Len()))
	}
	h.Write(encoded)
}

func (h hasher) addValues(v *vec.Vector) {
	if v.Nulls == nil && v.Type.Layout() != types.AsString {
		h.Write(v.Bytes())
		return
	}
	for i := range v.Len() {
		value := v.Value(i)
		h.add(value.Null, value.Int, value.Text)
	}
}
