package chunks

import (
	"context"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Joined is Cells end to end along one dimension. Its parts may be Joined along others, and so tile a grid.
type Joined struct {
	kind   types.Type
	chunks []grid.Edges
	axis   int
	starts grid.Edges
	parts  []grid.Cells
	remote bool
}

// Join returns parts of one type, which starts cuts an axis into. A nil part is NULL; not all may be.
func Join(axis int, starts grid.Edges, parts []grid.Cells) *Joined {
	first := parts[slices.IndexFunc(parts, func(part grid.Cells) bool { return part != nil })]
	j := &Joined{kind: first.Type(), chunks: slices.Clone(first.Edges()), axis: axis, starts: starts, parts: parts}
	j.remote = slices.ContainsFunc(parts, func(part grid.Cells) bool { return part != nil && part.Remote() })
	j.chunks[axis] = j.edgesAlong()
	return j
}

// edgesAlong cuts the axis where the parts' chunks start.
func (j *Joined) edgesAlong() grid.Edges {
	of := func(i int) grid.Edges {
		if length := j.starts.Chunk(i).Len(); j.parts[i] == nil {
			return grid.Edges{Len: length, Step: length}
		}
		return j.parts[i].Edges()[j.axis]
	}
	step, even, count := of(0).Chunk(0).Len(), true, 0
	for i := range j.parts {
		own := of(i)
		even = even && own.Starts == nil && min(own.Step, own.Len) == step && own.Len%step == 0
		count += min(own.Count(), limits.UnevenChunks+1)
	}
	switch {
	case even:
		return grid.Edges{Len: j.starts.Len, Step: step}
	case count > limits.UnevenChunks: // too many to list; any box still reads right
		return j.starts
	}
	edges := grid.Edges{Len: j.starts.Len, Starts: make([]int, 0, count)}
	for i := range j.parts {
		own := of(i)
		for chunk := range own.Count() {
			edges.Starts = append(edges.Starts, j.starts.Chunk(i).Lo+own.Chunk(chunk).Lo)
		}
	}
	return edges
}

// Type implements grid.Cells.
func (j *Joined) Type() types.Type { return j.kind }

// Edges implements grid.Cells.
func (j *Joined) Edges() []grid.Edges { return j.chunks }

// Remote implements grid.Cells.
func (j *Joined) Remote() bool { return j.remote }

// partBox returns, in buf, the part of a box that a cut leaves in one of the parts.
func (j *Joined) partBox(box grid.Box, c *cut, buf grid.Box) grid.Box {
	buf = slices.Grow(buf[:0], len(box))[:len(box)]
	for d := range box {
		if buf[d] = buf[d][:0]; d != j.axis {
			buf[d] = append(buf[d], box[d]...)
		}
	}
	for _, r := range c.ranges {
		buf[j.axis] = append(buf[j.axis], c.within(r))
	}
	return buf
}

// Arrays implements grid.Cells.
func (j *Joined) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	return func(yield func(grid.Cells, grid.Box) bool) {
		for c := (cut{rest: box[j.axis]}); c.next(j.starts); {
			if j.parts[c.chunk] == nil {
				continue
			}
			for a, inArray := range j.parts[c.chunk].Arrays(j.partBox(box, &c, nil)) {
				if !yield(a, inArray) {
					return
				}
			}
		}
	}
}

// Read implements grid.Cells.
func (j *Joined) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	outer, along, inner := box[:j.axis].Cells(), box[j.axis].Len(), box[j.axis+1:].Cells()
	dst.Reset(j.kind, outer*along*inner)
	for c := (cut{rest: box[j.axis]}); c.next(j.starts); {
		if s.box = j.partBox(box, &c, s.box); c.n == along {
			return j.readPart(ctx, readerOf(w), j.parts[c.chunk], s.box, dst)
		}
		if err := j.readPart(ctx, readerOf(w), j.parts[c.chunk], s.box, &s.values); err != nil {
			return err
		}
		for i := range outer {
			copyValues(dst, (i*along+c.before)*inner, &s.values, i*c.n*inner, c.n*inner)
		}
	}
	return nil
}

func (j *Joined) readPart(ctx context.Context, r *reader, part grid.Cells, box grid.Box, dst *vec.Vector) error {
	if part == nil {
		dst.Fill(types.NullOf(j.kind), box.Cells())
		return nil
	}
	for d, own := range part.Edges() {
		if d != j.axis && (own.Count() != j.chunks[d].Count() || own.Chunk(0) != j.chunks[d].Chunk(0)) {
			defer r.setAccess(r.setAccess(grid.Revisited)) // the boxes were planned for other chunks
			break
		}
	}
	return part.Read(ctx, r, box, dst)
}
