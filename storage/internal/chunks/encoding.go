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
func (j *Joined) WriteEncoding(w io.Writer) {
	for _, part := range j.Parts {
		if encoded, ok := part.(grid.Encoded); ok {
			encoded.WriteEncoding(w)
		}
	}
}

// WriteEncoding implements grid.Encoded.
func (c *common) WriteEncoding(w io.Writer) {
	if encoded, ok := c.Cells.(grid.Encoded); ok {
		encoded.WriteEncoding(w)
	}
}
