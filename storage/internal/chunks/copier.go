package chunks

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/convert"
)

const (
	// cheapGap is the most bytes that cost less to read and skip than another call to a cursor.
	cheapGap = 4 << 10
	// spanBytes bounds one call to a cursor, so that its cells are converted from the cache.
	spanBytes = 256 << 10
	// spanRuns bounds the runs that wait for one call.
	spanRuns = 1 << 10
)

// cellSource is the reading half of a format.Cursor.
type cellSource interface {
	Cells(first, n int, buf []byte) ([]byte, error)
	Strings(first, n int) ([]string, error)
}

// run is n cells that are side by side both in a chunk and in a vector.
type run struct{ from, to, n int }

// copier moves the piece of a box from its chunk to its places in a vector. It
// merges cells into the longest runs, and runs that lie close into one span.
type copier struct {
	array  *Array
	source cellSource // nil for an absent chunk
	piece  piece
	dst    *vec.Vector

	// The cells between positions of each dimension, in the chunk and in dst.
	fromSteps, toSteps []int
	// Each range of this dimension is a run: the piece has all of those after it.
	runDim            int
	gapCells, maxSpan int
	span              []run

	copied  int // bytes, of the last piece
	scratch []byte
	fill    vec.Vector // the value of an absent cell
	fillOf  *Array
}

func (c *copier) copy(a *Array, source cellSource, p piece, box grid.Box, dst *vec.Vector) error {
	c.array, c.source, c.piece, c.dst, c.span, c.copied = a, source, p, dst, c.span[:0], 0
	c.gapCells, c.maxSpan = 0, a.chunkCells
	if source == nil {
		c.prepareFill(a)
	} else if a.cellSize > 0 {
		c.gapCells, c.maxSpan = cheapGap/a.cellSize, max(1, spanBytes/a.cellSize)
	}
	c.measure(box)
	var err error
	if len(p) == 0 {
		err = c.add(run{n: 1})
	} else {
		err = c.walk(0, 0, 0)
	}
	if err != nil {
		return err
	}
	return c.flush()
}

// measure sets the steps and runDim.
func (c *copier) measure(box grid.Box) {
	rank := len(box)
	c.fromSteps, c.toSteps = slices.Grow(c.fromSteps[:0], rank)[:rank], slices.Grow(c.toSteps[:0], rank)[:rank]
	c.runDim = rank - 1
	from, to := 1, 1
	for d := rank - 1; d >= 0; d-- {
		c.fromSteps[d], c.toSteps[d] = from, to
		inChunk, inBox := c.array.storedLength(d, c.piece[d].chunk), box[d].Len()
		if d > 0 && d == c.runDim && c.piece[d].n == inChunk && inChunk == inBox {
			c.runDim--
		}
		from, to = from*inChunk, to*inBox
	}
}

func (c *copier) walk(d, from, to int) error {
	along, fromStep, toStep := &c.piece[d], c.fromSteps[d], c.toSteps[d]
	to += along.before * toStep
	for _, r := range along.ranges {
		r = along.within(r)
		if d == c.runDim {
			if err := c.add(run{from + r.Lo*fromStep, to, r.Len() * fromStep}); err != nil {
				return err
			}
			to += r.Len() * toStep
			continue
		}
		for position := r.Lo; position < r.Hi; position, to = position+1, to+toStep {
			if err := c.walk(d+1, from+position*fromStep, to); err != nil {
				return err
			}
		}
	}
	return nil
}

// add puts a run in the span, after flushing the span if the run does not belong there.
func (c *copier) add(r run) error {
	if c.source == nil {
		repeatValue(c.dst, r.to, &c.fill, 0, r.n)
		return nil
	}
	if n := len(c.span); n > 0 {
		last := &c.span[n-1]
		gap := r.from - (last.from + last.n)
		switch {
		case gap > c.gapCells || r.from+r.n-c.span[0].from > c.maxSpan || n == spanRuns:
			if err := c.flush(); err != nil {
				return err
			}
		case gap == 0 && r.to == last.to+last.n:
			last.n += r.n
			return nil
		}
	}
	for ; r.n > c.maxSpan; r = (run{r.from + c.maxSpan, r.to + c.maxSpan, r.n - c.maxSpan}) {
		c.span = append(c.span, run{r.from, r.to, c.maxSpan})
		if err := c.flush(); err != nil {
			return err
		}
	}
	c.span = append(c.span, r)
	return nil
}

// flush reads the span with one call, and converts its runs.
func (c *copier) flush() error {
	span := c.span
	if c.span = span[:0]; len(span) == 0 {
		return nil
	}
	a, first, last := c.array, span[0].from, span[len(span)-1]
	n, size := last.from+last.n-first, a.cellSize
	if size == 0 {
		return c.flushStrings(span, first, n)
	}
	var buf []byte
	if len(span) == 1 && size == a.kind.Layout().Width() && c.dst.Bytes() != nil {
		buf = c.dst.Bytes()[last.to*size:][: n*size : n*size] // converted where they land
	} else {
		c.scratch = slices.Grow(c.scratch[:0], n*size)
		buf = c.scratch[:n*size]
	}
	cells, err := c.source.Cells(first, n, buf)
	if err != nil {
		return err
	}
	var loss convert.Loss
	for _, r := range span {
		loss |= a.converter.Convert(c.dst, r.to, cells[(r.from-first)*size:][:r.n*size])
		c.copied += r.n * size
	}
	if loss != 0 {
		a.lost.Or(uint32(loss))
	}
	return nil
}

func (c *copier) flushStrings(span []run, first, n int) error {
	cells, err := c.source.Strings(first, n)
	if err != nil {
		return err
	}
	for _, r := range span {
		c.array.converter.(*convert.Text).ConvertStrings(c.dst, r.to, cells[r.from-first:][:r.n])
	}
	c.copied += textBytes(cells)
	return nil
}

func textBytes(texts []string) (n int) {
	for _, text := range texts {
		n += len(text)
	}
	return n
}

func (c *copier) prepareFill(a *Array) {
	if c.fillOf == a {
		return
	}
	c.fillOf = a
	c.fill.Reset(a.kind, 1)
	if text, ok := a.converter.(*convert.Text); ok {
		text.ConvertStrings(&c.fill, 0, []string{string(a.fill)})
		return
	}
	cell := make([]byte, a.cellSize)
	copy(cell, a.fill)
	a.converter.Convert(&c.fill, 0, cell)
}
