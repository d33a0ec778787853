// Package fileset makes one dataset of many files. A set holds the rows of its
// files, and each value in a row comes from that row's own file.
//
// A file that a query needs is opened as a piece. A survey of the pieces gives the
// outline in which the query's names are looked up. For the table that they choose,
// each piece is a block; blocks that differ along one axis alone are joined along
// it, and those with other variables for the same cells are laid over each other,
// until no more can be. Each block that is left is a grid.
package fileset

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Source is a set's files, and the means to open them.
type Source struct {
	Places []source.Location
	// ConcatDim is the option of that name.
	ConcatDim string
	// Open opens one of them.
	Open func(context.Context, grid.Session, source.Location) (*File, error)
}

// File is a store or a file that has been recognised: a grid, which is open, or a table.
type File struct {
	Draft   *assemble.Draft
	Format  string
	Release func()

	// Sibling is set if the Draft depends on the set's other files. Redraft then decodes the root that they give it.
	Sibling format.Sibling
	Redraft func(*format.Group) *assemble.Draft

	// OpenTable, if set, opens files in this one's format as one table.
	OpenTable func(context.Context, []source.Location) (*part.Set, error)
	// Guessed is set if the table's types come from all of its rows, and not from a schema.
	Guessed bool
}

// set is a grid.Set.
type set struct {
	Source
	handle  *grid.Dataset
	columns []*pathColumn

	pieces []atomic.Pointer[piece]
	model  atomic.Pointer[piece] // whose attributes and axes stand for the equal ones of others

	mu     sync.Mutex
	opened map[string]*opened // by the files in it: all of them, and the latest selection
}

// opened is some of a set's files, as a table or as grids.
type opened struct {
	table  *grid.Dataset
	survey *survey
}

// New returns the dataset that stands for a set. It opens nothing.
func New(files Source) *grid.Dataset {
	s := &set{Source: files, columns: pathColumns(files.Places), pieces: make([]atomic.Pointer[piece], len(files.Places)), opened: map[string]*opened{}}
	s.handle = &grid.Dataset{Set: s, Release: s.release}
	return s.handle
}

func (s *set) release() {
	for i, place := range s.Places {
		if p := s.pieces[i].Load(); p != nil {
			p.release()
		}
		place.File.Release()
	}
}

// dataset returns one with the source of the set, and nothing in it.
func (s *set) dataset() *grid.Dataset {
	dataset := *s.handle
	dataset.Set = nil
	return &dataset
}

// Open implements grid.Set.
func (s *set) Open(ctx context.Context, session grid.Session, need grid.Need) (_ *grid.Dataset, err error) {
	defer fault.Contain(&err)
	selected, _ := need.Files.Hull([]grid.Range{{Hi: len(s.Places)}})
	if selected == nil { // no row is wanted, but the columns are
		selected, need.Rows = grid.Box{{{Hi: len(s.Places)}}}, 0
		for i := 0; i < len(s.Places) && ctx.Err() == nil; i++ {
			if _, err := s.piece(ctx, session, i); err == nil {
				selected[0][0] = grid.Range{Lo: i, Hi: i + 1}
				break
			}
		}
	}
	key := fmt.Sprint(selected[0])
	s.mu.Lock()
	o := s.opened[key]
	s.mu.Unlock()
	if o == nil {
		var whole bool
		if o, whole, err = s.open(ctx, session, grid.AppendPositions[int32](nil, selected[0]), need.Rows); err != nil {
			return nil, err
		}
		if whole {
			s.keep(key, o)
		}
	}
	if o.survey != nil {
		return o.survey.open(ctx, session, need.Shapes)
	}
	return ownTables(o.table), nil
}

func (s *set) keep(key string, o *opened) {
	all := fmt.Sprint(grid.Ranges{{Hi: len(s.Places)}})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opened = map[string]*opened{all: s.opened[all], key: o}
}

// ownTables returns a copy of a dataset whose tables the caller may change.
func ownTables(dataset *grid.Dataset) *grid.Dataset {
	named := *dataset
	named.Tables = nil
	for _, t := range dataset.Tables {
		named.Tables = append(named.Tables, &grid.Table{Name: t.Name, Dims: t.Dims, Columns: t.Columns})
	}
	return &named
}

// open opens some files, or only as many as hold so many rows, if that is positive. It reports whether it opened all.
func (s *set) open(ctx context.Context, session grid.Session, numbers []int32, rows int64) (_ *opened, whole bool, err error) {
	first, err := s.piece(ctx, session, int(numbers[0]))
	if err != nil {
		return nil, false, err
	}
	if first.OpenTable != nil {
		table, whole, err := s.openTable(ctx, first.File, numbers, rows)
		return &opened{table: table}, whole, err
	}
	var pieces []*piece
	if rows > 0 {
		pieces = s.sample(ctx, session, numbers, rows)
	}
	if pieces == nil {
		if pieces, err = s.openAll(ctx, session, numbers); err != nil {
			return nil, false, err
		}
		rows = 0
	}
	if pieces, err = s.arrangedTogether(ctx, session, pieces); err != nil {
		return nil, false, err
	}
	survey, err := newSurvey(s, pieces, rows)
	return &opened{survey: survey}, rows == 0, err
}

// sample opens the first files that hold so many rows, and a few more that must look like them.
// It returns nil unless the files seem to be one series, whose names differ only in their numbers.
func (s *set) sample(ctx context.Context, session grid.Session, numbers []int32, rows int64) (pieces []*piece) {
	const witnesses = 3
	words := func(i int32) []string { return strings.FieldsFunc(s.Places[i].Name, unicode.IsDigit) }
	series := words(numbers[0])
	if slices.ContainsFunc(numbers, func(i int32) bool { return !slices.Equal(words(i), series) }) {
		return nil
	}
	rest := slices.Clone(numbers)
	slices.SortStableFunc(rest, func(a, b int32) int { return len(s.Places[a].Name) - len(s.Places[b].Name) }) // 9 before 10
	for cells := 0.0; cells < float64(rows); {
		n := max(len(pieces), 1)
		if n >= len(rest) {
			return nil
		}
		more, err := s.openAll(ctx, session, rest[:n])
		if err != nil {
			return nil
		}
		for _, p := range more {
			cells += p.main.Cells()
		}
		pieces, rest = append(pieces, more...), rest[n:]
	}
	for _, i := range slices.Compact(append(slices.Clone(rest[:min(witnesses, len(rest))]), rest[len(rest)-1])) {
		p, err := s.piece(ctx, session, int(i))
		if err == nil && p.OpenTable == nil { // one that fails is not needed
			pieces = append(pieces, p)
		}
	}
	if len(pieces) == len(numbers) || slices.ContainsFunc(pieces, func(p *piece) bool { return p.signature != pieces[0].signature }) {
		return nil
	}
	return pieces
}
