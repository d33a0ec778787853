package features

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// dbase is a shapefile's table of properties.
//
//	header  32 bytes: the records at 4, the first record's offset at 8, a record's length at 10
//	fields  32 bytes each: a name, the type at 11, the width at 16, the decimals at 17; then 0x0d
//	record  '*' if it is deleted; then each field as text
type dbase struct {
	file         source.File
	start, width int64
	fields       []field
	records      []int64           // of the rows
	charset      encoding.Encoding // nil for UTF-8
}

type field struct {
	part.Column
	offset, width int64
}

// addAttributes gives the shapes their properties, and drops those whose record is deleted.
func (t *table) addAttributes(ctx context.Context, file source.File, codePage string) (err error) {
	d := &dbase{file: file}
	if d.charset, err = charsetOf(codePage); err != nil {
		return fault.New(fault.ErrUnsupported, "%s is in the encoding %s, which is not supported", file.Name(), strings.TrimSpace(codePage))
	}
	input, r := newSequence(ctx, file)
	count, err := d.readHeader(r)
	if err == nil && count != len(t.shapes) {
		err = fmt.Errorf("it has %d records for %d shapes", count, len(t.shapes))
	}
	kept, record := t.shapes[:0], make([]byte, d.width)
	for i := 0; i < count && err == nil; i++ {
		if _, err = io.ReadFull(r, record); err == nil && record[0] != '*' {
			kept, d.records = append(kept, t.shapes[i]), append(d.records, int64(i))
		}
	}
	if err != nil {
		return cmp.Or(input.failure, fault.New(fault.ErrCorrupt, "%s is truncated or damaged: %w", file.Name(), err))
	}
	for _, f := range d.fields {
		t.properties = append(t.properties, f.Column)
	}
	t.shapes, t.fill, t.rowBytes = kept, d.fill, d.width
	return nil
}

// charsetOf reads a .cpg file, which has a name or the number of a code page.
func charsetOf(codePage string) (encoding.Encoding, error) {
	switch name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(codePage)), "ansi "); {
	case name == "" || name == "65001" || name == "utf-8" || name == "utf8":
		return nil, nil
	case strings.HasPrefix(name, "8859"):
		return htmlindex.Get("iso-8859-" + strings.TrimPrefix(name[4:], "-"))
	case strings.HasPrefix(name, "125") || name == "874":
		return htmlindex.Get("windows-" + name)
	default:
		return htmlindex.Get(cmp.Or(map[string]string{"932": "shift_jis", "936": "gbk", "949": "euc-kr", "950": "big5"}[name], name))
	}
}

func (d *dbase) readHeader(r io.Reader) (records int, err error) {
	header := make([]byte, 32)
	if _, err := io.ReadFull(r, header); err != nil {
		return 0, err
	}
	d.start, d.width = int64(binary.LittleEndian.Uint16(header[8:])), int64(binary.LittleEndian.Uint16(header[10:]))
	descriptors, offset := make([]byte, max(d.start-32, 0)), int64(1)
	if _, err := io.ReadFull(r, descriptors); err != nil {
		return 0, err
	}
	for ; len(descriptors) >= 32 && descriptors[0] != '\r'; descriptors = descriptors[32:] {
		name, _, _ := bytes.Cut(descriptors[:11], []byte{0})
		f := field{part.Column{Name: d.text(name)}, offset, int64(descriptors[16])}
		switch letter := descriptors[11]; {
		case letter == 'N' && descriptors[17] == 0 && f.width <= 18:
			f.Type.Kind = types.Int64
		case letter == 'N' || letter == 'F':
			f.Type.Kind = types.Float64
		case letter == 'L':
			f.Type.Kind = types.Bool
		case letter == 'D':
			f.Type.Kind = types.Date
		case letter == 'C':
			f.Type.Kind = types.String
		default:
			f.Unsupported = fault.New(fault.ErrUnsupported, "%s: the column %s has the dBASE type %q, which is not supported", d.file.Name(), f.Name, letter)
		}
		d.fields, offset = append(d.fields, f), offset+f.width
	}
	if offset > d.width || d.start < 32 {
		return 0, fmt.Errorf("its fields take %d bytes, and its records %d", offset, d.width)
	}
	return int(binary.LittleEndian.Uint32(header[4:])), nil
}

// text takes what is not UTF-8, in a file that names no encoding, as Windows-1252.
func (d *dbase) text(raw []byte) string {
	if d.charset == nil && utf8.Valid(raw) {
		return string(raw)
	}
	decoded, _ := cmp.Or[encoding.Encoding](d.charset, charmap.Windows1252).NewDecoder().Bytes(raw) // it replaces what it cannot read
	return string(decoded)
}

func (d *dbase) fill(ctx context.Context, index, first int, dst *vec.Vector) error {
	f, records := d.fields[index], d.records[first:][:dst.Len()]
	for row := 0; row < len(records); {
		n := 1
		for row+n < len(records) && records[row+n] == records[row]+int64(n) {
			n++
		}
		raw := make([]byte, int64(n)*d.width)
		if err := d.file.ReadAt(ctx, raw, d.start+records[row]*d.width); err != nil {
			return err
		}
		for ; len(raw) > 0; raw, row = raw[d.width:], row+1 {
			cell := bytes.Trim(raw[f.offset:][:f.width], " \x00")
			value, err := d.parse(cell, f.Type.Kind)
			if err != nil {
				return fault.New(fault.ErrCorrupt, "%s: feature %d has %q for %s, which is not a %s", d.file.Name(), first+row+1, cell, f.Name, f.Type)
			}
			dst.Set(row, value)
		}
	}
	return nil
}

func (d *dbase) parse(cell []byte, kind types.Kind) (value types.Value, err error) {
	switch text := string(cell); {
	case kind == types.String && text != "":
		value.Text = d.text(cell)
	case text == "" || text[0] == '*' || text == "?" || kind == types.Date && text == "00000000":
		value.Null = true
	case kind == types.Int64:
		value.Int, err = strconv.ParseInt(text, 10, 64)
	case kind == types.Float64:
		value.Float, err = strconv.ParseFloat(text, 64)
	case kind == types.Bool:
		value = types.BoolValue(strings.ContainsAny(text[:1], "TtYy"))
	default:
		var day time.Time
		day, err = time.Parse("20060102", text)
		value.Int = day.UnixMicro()
	}
	return value, err
}
