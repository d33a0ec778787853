package chunks

import (
	"encoding/hex"
	"fmt"
	"io"

	"github.com/ravelsql/ravel/internal/data/grid"
)

// WriteEncoding implements grid.Encoded.
func (a *Array) WriteEncoding(w io.Writer) {
	r := a.rule
	_, _ = fmt.Fprintln(w, hex.EncodeToString(a.fill), r.Element, hex.EncodeToString(r.Missing), r.Valid, r.Packing, r.Ticks, r.MissingText, r.Padding, r.Charset)
}

// WriteEncoding implements grid.Encoded.
func (j *Joined) WriteEncoding(w io.Writer) { writeEncodings(w, j.parts...) }

// WriteEncoding implements grid.Encoded.
func (m *Mapped) WriteEncoding(w io.Writer) { writeEncodings(w, m.Source) }

// WriteEncoding implements grid.Encoded.
func (l *Layered) WriteEncoding(w io.Writer) { writeEncodings(w, l.Layers...) }

// WriteEncoding implements grid.Encoded.
func (c *common) WriteEncoding(w io.Writer) { writeEncodings(w, c.Cells) }

func writeEncodings[C grid.Cells](w io.Writer, parts ...C) {
	for _, part := range parts {
		if encoded, ok := any(part).(grid.Encoded); ok {
			encoded.WriteEncoding(w)
		}
	}
}
