package rowfile

import (
	"bufio"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// brokenMessage announces 8 bytes of metadata that never come. A stream may end
// without its marker, so only a broken message tells a reader that it was cut short.
const brokenMessage = "\xff\xff\xff\xff\x08\x00\x00\x00\x00"

type arrowWriter struct {
	out     *bufio.Writer
	started bool
	encoder interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
}

func newArrowStream(out io.Writer, schema *arrow.Schema) Writer {
	buffered := bufio.NewWriterSize(out, flushSize)
	return &arrowWriter{out: buffered, encoder: ipc.NewWriter(buffered, ipc.WithSchema(schema))}
}

func newArrowFile(out io.Writer, schema *arrow.Schema) (Writer, error) {
	buffered := bufio.NewWriterSize(out, flushSize)
	encoder, err := ipc.NewFileWriter(buffered, ipc.WithSchema(schema))
	return &arrowWriter{out: buffered, encoder: encoder}, err
}

func (w *arrowWriter) Write(record arrow.RecordBatch) error {
	w.started = true
	return w.encoder.Write(record)
}

func (w *arrowWriter) Close() error {
	if err := w.encoder.Close(); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *arrowWriter) Abort() {
	if w.started {
		// The failure that led here is the one to report.
		_, _ = w.out.WriteString(brokenMessage)
		_ = w.out.Flush()
	}
}
