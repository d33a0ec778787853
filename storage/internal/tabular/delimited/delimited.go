// Package delimited reads CSV and its kin, as people and spreadsheets save them.
//
// Opening makes one pass over all of the text. Its first rows show the delimiter
// and the header. Every value then rules out ways of reading its column, so a type
// is never a guess from a sample. The pass records where each block of rows starts,
// and a query splits a block once for all the columns that it reads.
package delimited

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Format is the format's name for users.
const Format = "CSV"

// mostWarnings keeps a set of files that share a quirk from reporting it for each.
const mostWarnings = 5

// shelves is what the files of a set keep between reads.
type shelves struct {
	sheets  *part.Shelf[sheet]
	streams *part.Shelf[stream]
}

// table reads the blocks of one file.
type table struct {
	*content
	*shelves
	layout   layout
	blocks   []block
	verdicts []*verdict
	nulls    []string
}

// Open surveys the files, and gives each column one type for them all.
func Open(ctx context.Context, files []source.File, o *Options, owner *cache.Owner) (*part.Set, error) {
	surveys, err := part.OpenAll(ctx, files, func(file source.File) (*survey, error) { return surveyFile(ctx, file, o) })
	if err != nil {
		return nil, err
	}
	verdicts, err := decideAll(surveys, o)
	if err != nil {
		return nil, err
	}
	kept := &shelves{part.NewShelf[sheet](owner), part.NewShelf[stream](owner)}
	set := &part.Set{Format: Format}
	for _, s := range surveys {
		t := &table{content: s.content, shelves: kept, layout: s.layout, blocks: s.blocks, nulls: o.nulls}
		described := &part.Part{Name: s.file.Name(), Read: t.read}
		for _, column := range s.columns {
			decided := verdicts[column.Name].Column
			decided.Attrs = column.Attrs
			t.verdicts, described.Columns = append(t.verdicts, verdicts[column.Name]), append(described.Columns, decided)
		}
		for _, b := range s.blocks {
			described.Rows = append(described.Rows, b.rows)
		}
		set.Parts, set.Warnings = append(set.Parts, described), append(set.Warnings, s.warnings...)
	}
	if more := len(set.Warnings) - mostWarnings; more > 0 {
		set.Warnings = append(set.Warnings[:mostWarnings], fmt.Sprintf("the other files have %s of these kinds", counted(more, "warning")))
	}
	return set, nil
}

func decideAll(surveys []*survey, o *Options) (map[string]*verdict, error) {
	var names []string
	merged, h := map[string]*evidence{}, habits{delimiter: surveys[0].delimiter}
	for _, s := range surveys {
		for i, column := range s.columns {
			if e := merged[column.Name]; e != nil {
				e.merge(&s.evidence[i])
			} else {
				merged[column.Name], names = &s.evidence[i], append(names, column.Name)
			}
		}
		if s.delimiter == ';' {
			h.delimiter = ';'
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.types)) {
		if name != "" && merged[name] == nil {
			return nil, fault.New(fault.ErrQuery, "the option types names a column %q, which %s does not have%s",
				name, surveys[0].file.Name(), suggest.HintOrList(name, "columns", names))
		}
	}
	for _, e := range merged {
		h.learn(e)
	}
	verdicts := make(map[string]*verdict, len(names))
	for _, name := range names {
		var err error
		if verdicts[name], err = decide(name, merged[name], h, o); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}

func (t *table) read(ctx context.Context, number, column int, dst *vec.Vector, clock *meter.Clock) error {
	b := t.blocks[number]
	place := part.Place{Sequence: t, Position: b.offset}
	page, found := t.sheets.TakeAt(place)
	if !found {
		page.buffer = slices.Grow(page.buffer[:0], max(b.size, min(blockBytes, 2*b.size)))[:b.size]
		page.cells = slices.Grow(page.cells[:0], (b.rows+1)*t.layout.width)
		if err := t.readAt(ctx, page.buffer, b.offset, t.streams, clock); err != nil {
			return err
		}
		if crc32.ChecksumIEEE(page.buffer) != b.checksum || page.split(&t.layout, true) != nil || page.rows != b.rows {
			return source.Changed(t.file.Name())
		}
	}
	t.verdicts[column].convert(dst, page, column, t.layout.width, t.nulls)
	t.sheets.Put(place, page, page.bytes())
	return nil
}
