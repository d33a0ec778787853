package export

import (
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/output/rowfile"
)

// tableWriter is a rowfile.Writer under the options' codec.
type tableWriter struct {
	rows       rowfile.Writer
	out        *watchedWriter
	compressor io.WriteCloser // or nil
}

// NewTable returns a writer of rows, for options that are complete.
func (o Options) NewTable(to io.Writer, schema *arrow.Schema, terminal bool, warn func(string)) (_ rowfile.Writer, err error) {
	w := &tableWriter{out: &watchedWriter{Writer: to}}
	options := rowfile.Options{Verbatim: o.Verbatim, Terminal: terminal, Delimiter: o.Delimiter, NoHeader: o.NoHeader, Warn: warn}
	switch to = w.out; {
	case !o.isText():
		options.Compression = o.Codec
	case o.Codec == codecGzip:
		w.compressor = gzip.NewWriter(to)
	case o.Codec == codecZstd:
		if w.compressor, err = zstd.NewWriter(to, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20)); err != nil {
			return nil, err
		}
	}
	if w.compressor != nil {
		to = w.compressor
	}
	w.rows, err = rowfile.New(to, rowfile.Format(o.Format), schema, options)
	return w, w.out.cause(err)
}

func (w *tableWriter) Write(record arrow.RecordBatch) error { return w.out.cause(w.rows.Write(record)) }

func (w *tableWriter) Close() error {
	err := w.rows.Close()
	if err == nil && w.compressor != nil {
		err = w.compressor.Close()
	}
	return w.out.cause(err)
}

func (w *tableWriter) Abort() { w.rows.Abort() }

// writeTable runs the plan into the writer that open makes for its records.
func (j *Job) writeTable(ctx context.Context, open func(*arrow.Schema) (rowfile.Writer, error)) error {
	records := exec.Run(ctx, j.Root, j.State)
	defer records.Close()
	w, err := open(records.Schema())
	if err != nil {
		return err
	}
	for {
		record, err := records.Next()
		if record != nil {
			j.rows, err = j.rows+record.NumRows(), w.Write(record)
			record.Release()
		}
		switch {
		case err != nil:
			w.Abort()
			return err
		case record == nil:
			return w.Close()
		}
	}
}

func (j *Job) writeStream(ctx context.Context, to io.Writer) error {
	return j.writeTable(ctx, func(schema *arrow.Schema) (rowfile.Writer, error) {
		return j.Options.NewTable(to, schema, false, j.warn)
	})
}

// watchedWriter keeps a failure of the file, which the formats' libraries each wrap in their own way.
type watchedWriter struct {
	io.Writer
	failure error
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.failure = cmp.Or(w.failure, err)
	return n, err
}

func (w *watchedWriter) cause(err error) error { return cmp.Or(w.failure, err) }
