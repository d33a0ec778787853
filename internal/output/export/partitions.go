package export

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/output/rowfile"
	"github.com/ravelsql/ravel/internal/output/staging"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// nullPartition is the value in the name of a folder whose key is NULL, as Hive has it.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// partitioner writes rows that are sorted by some keys to a file for each value of those, in folders
// such as year=2020/month=1. So only one file is open, however many there are.
type partitioner struct {
	job    *Job
	folder string
	keys   []int
	schema *arrow.Schema // of the other columns

	current string // the path of the open partition
	file    *os.File
	rows    rowfile.Writer
}

func (j *Job) writePartitions(ctx context.Context, folder string) error {
	columns := j.Root.Columns()
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	p, sorted := &partitioner{job: j, folder: folder}, &plan.Sort{Unary: plan.Unary{Input: j.Root}, Keep: plan.NoLimit}
	for _, name := range j.Options.PartitionBy {
		switch found := catalog.Match(name, names); {
		case len(found) == 0:
			return fault.New(fault.ErrQuery, "cannot partition by %q, which is not a column of the result%s", name, suggest.HintOrList(name, "columns", names))
		case len(found) > 1 || slices.Contains(p.keys, found[0]):
			return fault.New(fault.ErrQuery, "cannot partition by %q, which occurs twice", name)
		default:
			p.keys, sorted.Keys = append(p.keys, found[0]), append(sorted.Keys, plan.SortKey{Expr: columns[found[0]]})
		}
	}
	if len(p.keys) == len(columns) {
		return fault.New(fault.ErrQuery, "cannot partition by every column: the files would have none")
	}
	j.Root = sorted
	return j.writeTable(ctx, func(schema *arrow.Schema) (rowfile.Writer, error) {
		p.schema = arrow.NewSchema(without(schema.Fields(), p.keys), nil)
		return p, nil
	})
}

func without[T any](all []T, indexes []int) (rest []T) {
	for i, item := range all {
		if !slices.Contains(indexes, i) {
			rest = append(rest, item)
		}
	}
	return rest
}

// Write implements rowfile.Writer.
func (p *partitioner) Write(record arrow.RecordBatch) error {
	values := array.NewRecordBatch(p.schema, without(record.Columns(), p.keys), record.NumRows())
	defer values.Release()
	for first, rows := 0, int(record.NumRows()); first < rows; {
		path := p.pathOf(record, first)
		// The rows of one partition are together, so its end can be searched for.
		end := first + sort.Search(rows-first, func(i int) bool { return p.pathOf(record, first+i) != path })
		if err := p.open(path); err != nil {
			return err
		}
		part := values.NewSlice(int64(first), int64(end))
		err := p.rows.Write(part)
		part.Release()
		if err != nil {
			return err
		}
		first = end
	}
	return nil
}

func (p *partitioner) pathOf(record arrow.RecordBatch, row int) (path string) {
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	for _, key := range p.keys {
		value := nullPartition
		if column := record.Column(key); !rowfile.IsNull(column, row) {
			text := string(rowfile.Text(column)(nil, row))
			if text == "-0.0" && rowfile.IsNumber(column.DataType()) { // it sorts among the other zeros
				text = "0.0"
			}
			if value = escape(text); value == nullPartition || strings.EqualFold(value, "NULL") { // which readers take for NULL
				value = fmt.Sprintf("%%%02X%s", value[0], value[1:])
			}
		}
		path = filepath.Join(path, escape(record.ColumnName(key))+"="+value)
	}
	return path
}

func (p *partitioner) open(path string) (err error) {
	if path == p.current {
		return nil
	}
	if err := p.Close(); err != nil {
		return err
	}
	options, folder := p.job.Options, filepath.Join(p.folder, path)
	extension := "." + cmp.Or(map[string]string{string(rowfile.Markdown): "md", string(rowfile.ArrowStream): "arrows"}[options.Format], options.Format)
	if options.isText() {
		extension += suffixes[options.Codec]
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// One that exists is an error: two values may differ only in letter case.
	if p.file, err = os.OpenFile(filepath.Join(folder, staging.PartitionName+extension), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return err
	}
	p.current = path
	p.rows, err = options.NewTable(p.file, p.schema, false, p.job.warn)
	return err
}

// Close implements rowfile.Writer.
func (p *partitioner) Close() error {
	if p.file == nil {
		return nil
	}
	err := p.rows.Close()
	err, p.file = cmp.Or(err, p.file.Close()), nil
	return err
}

// Abort implements rowfile.Writer.
func (p *partitioner) Abort() {
	if p.file != nil {
		_ = p.file.Close() // the folder is about to be removed
	}
}
