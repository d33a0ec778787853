// Package tabular opens plain tables: CSV, Parquet and Arrow files, and Arrow records.
//
// A table is a grid of one dimension, cut into blocks whose row counts are known
// once it is open. So it is scanned as any grid is: in parallel, and in bounded memory.
package tabular

import (
	"bytes"
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/arrowipc"
	"github.com/ravelsql/ravel/storage/internal/tabular/delimited"
	"github.com/ravelsql/ravel/storage/internal/tabular/parquet"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Open returns the one table in files that have the same format and columns.
// The options apply to CSV.
func Open(ctx context.Context, files []source.File, options *delimited.Options) (*grid.Dataset, error) {
	formats, err := part.OpenAll(ctx, files, func(file source.File) (string, error) { return recognise(ctx, file) })
	if err != nil {
		return nil, err
	}
	for i, format := range formats {
		if format != formats[0] {
			return nil, fault.New(fault.ErrQuery, "%s is %s, but %s is not; the files of one table need the same format",
				files[0].Name(), formats[0], files[i].Name())
		}
	}
	var set *part.Set
	switch formats[0] {
	case parquet.Format:
		set, err = parquet.Open(ctx, files)
	case arrowipc.Format:
		set, err = arrowipc.Open(ctx, files)
	default:
		set, err = delimited.Open(ctx, files, options)
	}
	if err != nil {
		return nil, err
	}
	dataset, err := join(set)
	if err != nil {
		return nil, err
	}
	addFilename(dataset, set.Parts)
	dataset.Release = func() {
		for _, file := range files {
			file.Release()
		}
	}
	return dataset, nil
}

// FromRecords returns a table with a copy of all the reader's records.
func FromRecords(reader array.RecordReader) (*grid.Dataset, error) {
	records, err := arrowipc.Copy(reader)
	if err != nil {
		return nil, err
	}
	dataset, err := join(&part.Set{Format: "Arrow records", Parts: []*part.Part{records}})
	if err != nil {
		return nil, err
	}
	dataset.Source = records.Name
	return dataset, nil
}

func recognise(ctx context.Context, file source.File) (format string, err error) {
	const magicBytes = 16
	head, _, err := file.ReadHead(ctx, magicBytes)
	// A header may start with the same letters as a magic number, but has only text after them.
	binary := bytes.ContainsFunc(head, func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' && r != '\n' })
	switch {
	case err != nil:
		return "", err
	case binary && bytes.HasPrefix(head, []byte("PAR1")):
		return parquet.Format, nil
	case binary && bytes.HasPrefix(head, []byte("PARE")):
		return "", fault.New(fault.ErrUnsupported, "%s is an encrypted Parquet file, which is not supported", file.Name())
	case arrowipc.Starts(head):
		return arrowipc.Format, nil
	default:
		return delimited.Format, nil
	}
}
