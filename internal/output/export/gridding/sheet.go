package gridding

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// mostOpen bounds the memory of the chunks that are filling, beyond two for each worker.
const mostOpen = 96 << 20

// sheet is the variables that have the same dimensions and chunks, and so fill together.
type sheet struct {
	env       Env
	sink      Sink
	axes      []*axis
	variables []int // in the grid
	columns   []int // in a batch
	types     []types.Type
	// repeats is set for coordinates on only some of the dimensions, which many rows give alike.
	repeats bool

	Tiling
	dims []int
	// cellStrides lay a page out in the order in which rows come, which need not be that of dims.
	cellStrides []int
	chunkCells  int
	outs        []vec.Vector // each worker's, for a chunk that is not its page as it lies

	memory     *budget.Budget
	pageBytes  int64
	mostMemory int64
	logBytes   int // at which a chunk's log goes to the shelf

	mu     sync.Mutex
	chunks map[int]*chunk
	free   []*page
}

// chunk is a chunk that a row has fallen in. It has a page to fill, or else a log of runs, or is done.
type chunk struct {
	number int

	mu      sync.Mutex
	page    *page
	missing int // cells of the page
	done    bool
	// A log is | offset | length | each variable's values | for each run. On the
	// shelf, it begins with the Ref of the log before it.
	log     []byte
	shelved scratch.Ref
}

func (l *Layout) sheets(g *Grid, env Env, sink Sink) []*sheet {
	var sheets []*sheet
	for i, f := range l.fields {
		variable := l.firstField + i
		v := g.Variables[variable]
		at := slices.IndexFunc(sheets, func(s *sheet) bool { return slices.Equal(s.dims, v.Dims) && reflect.DeepEqual(s.Tiling, TilingOf(v)) })
		if at < 0 {
			at, sheets = len(sheets), append(sheets, newSheet(v, l.axes, env, sink))
		}
		s := sheets[at]
		s.variables, s.types = append(s.variables, variable), append(s.types, f.column.Type)
		s.columns = append(s.columns, slices.Index(l.Root.Columns(), f.column))
		s.pageBytes += int64(s.chunkCells * bytesOf(f.column.Type))
	}
	for _, s := range sheets {
		share := env.Memory.Share(budget.OutputPages) / int64(len(sheets))
		s.mostMemory = min(share, mostOpen+2*int64(env.Threads)*s.pageBytes)
		s.logBytes = int(max(256, min(blockBytes, s.mostMemory/int64(4*max(1, s.Count)))))
	}
	return sheets
}

func newSheet(v *Variable, axes []*axis, env Env, sink Sink) *sheet {
	return &sheet{
		env: env, sink: sink, axes: axes, repeats: len(v.Dims) < len(axes),
		Tiling: TilingOf(v), dims: v.Dims, cellStrides: arrivalStrides(v, axes), chunkCells: Cells(v.Chunk), outs: make([]vec.Vector, env.Threads),
		memory: env.Memory.Child(), pageBytes: int64(Cells(v.Chunk)), chunks: map[int]*chunk{},
	}
}

func (s *sheet) chunkAt(number int) *chunk {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.chunks[number] == nil {
		_, shape := s.Box(number)
		s.chunks[number] = &chunk{number: number, missing: Cells(shape), page: s.takePage(s.mostMemory)}
	}
	return s.chunks[number]
}

// takePage returns nil if another would pass a bound on the sheet's memory. The caller holds mu.
func (s *sheet) takePage(most int64) *page {
	if n := len(s.free); n > 0 {
		p := s.free[n-1]
		s.free = s.free[:n-1]
		return p
	}
	if s.memory.Used()+s.pageBytes > most || !s.memory.TryReserve(s.pageBytes) {
		return nil
	}
	return new(page)
}

// store puts runs of values in a chunk, and sends it on if that fills it.
func (s *sheet) store(worker int, c *chunk, runs []run, values []*vec.Vector) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.done && s.repeats:
		return nil
	case c.done:
		return s.duplicate(c, runs[0].address)
	case c.page == nil:
		return s.log(c, runs, values)
	}
	c.page.open(s.types, s.chunkCells)
	for _, r := range runs {
		if err := s.claim(c, r.address, r.len); err != nil {
			return err
		}
	}
	for i, v := range values {
		copyRuns(&c.page.values[i], v, runs)
	}
	if c.missing > 0 {
		return nil
	}
	return s.send(worker, c)
}

// claim marks cells of a chunk's page as having a row.
func (s *sheet) claim(c *chunk, offset, n int) error {
	seen := c.page.seen[offset:][:n]
	if again := bytes.IndexByte(seen, 1); again >= 0 {
		if !s.repeats {
			return s.duplicate(c, offset+again)
		}
		c.missing += vec.CountTrue(seen)
	}
	c.missing -= n
	vec.Broadcast(seen, []uint8{1}, nil, 0, 0)
	return nil
}

func (s *sheet) duplicate(c *chunk, offset int) error {
	const advice = "aggregate them, or name the columns that tell them apart with --dims (DIMS in COPY)"
	if len(s.dims) == 0 {
		return fault.New(fault.ErrValue, "the result has several rows, and no axis or GROUP BY key to make a dimension of; %s", advice)
	}
	corner, _ := s.Box(c.number)
	cell := make([]string, len(s.dims))
	for d, dim := range s.dims {
		cell[d] = fmt.Sprintf("%s = %s", s.axes[dim].column.Name, s.axes[dim].label(corner[d]-s.within(d, corner)+offset/s.cellStrides[d]%s.chunk[d]))
	}
	return fault.New(fault.ErrValue, "two rows are for the same cell (%s); %s", strings.Join(cell, ", "), advice)
}

// send gives a chunk to the sink, and frees its page if it has one.
func (s *sheet) send(worker int, c *chunk) error {
	corner, shape := s.Box(c.number)
	for i, variable := range s.variables {
		out := Chunk{Variable: variable, Corner: corner, Shape: shape}
		if c.page != nil {
			out.Gaps = c.missing > 0
			out.Values = s.cellsOf(c.page.finish(i, out.Gaps), corner, shape, &s.outs[worker])
		}
		if err := s.sink.Put(worker, out); err != nil {
			return err
		}
	}
	if c.page != nil {
		c.page.opened = false
		s.mu.Lock()
		defer s.mu.Unlock()
		s.free = append(s.free, c.page)
	}
	c.page, c.log, c.done = nil, nil, true
	return nil
}

// flush sends the chunks that did not fill: first those that have pages, which the logged ones then take.
func (s *sheet) flush() error {
	defer s.memory.ReleaseAll()
	var open, logged []*chunk
	for _, c := range s.chunks {
		if c.page != nil {
			open = append(open, c)
		} else if !c.done {
			logged = append(logged, c)
		}
	}
	if err := s.env.Each(len(open), func(worker, i int) error { return s.send(worker, open[i]) }); err != nil {
		return err
	}
	if err := s.env.Each(len(logged), func(worker, i int) error { return s.sendLogged(worker, logged[i]) }); err != nil {
		return err
	}
	s.free = nil
	if len(s.chunks) == s.Count {
		return nil
	}
	const chunksPerTask = 64
	return s.env.Each(ceilDiv(s.Count, chunksPerTask), func(worker, task int) (err error) {
		for number := task * chunksPerTask; err == nil && number < min((task+1)*chunksPerTask, s.Count); number++ {
			if s.chunks[number] == nil {
				err = s.send(worker, &chunk{number: number})
			}
		}
		return err
	})
}

func (s *sheet) sendLogged(worker int, c *chunk) error {
	s.mu.Lock()
	c.page = s.takePage(s.memory.Limit())
	s.mu.Unlock()
	if c.page == nil {
		return fault.New(fault.ErrMemory, "a chunk of %v cells for each thread does not fit in the memory limit; choose smaller chunks, or raise the limit", s.chunk)
	}
	if err := s.replay(c); err != nil {
		return err
	}
	return s.send(worker, c)
}
