package delimited

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// blockBytes is the text in a block: enough for batches of thousands of rows, and little enough to stay in the cache.
const blockBytes = 512 << 10

// block is a run of whole records.
type block struct {
	offset     int64
	size, rows int
	checksum   uint32 // so that a file that has changed is never read by stale types
}

// survey is what one pass over a file finds.
type survey struct {
	*content
	*dialect
	options  *Options
	columns  []part.Column
	evidence []evidence
	blocks   []block
	warnings []string

	line       int  // at the start of the text in hand
	unicode    bool // whether any text so far was UTF-8 beyond ASCII
	hollowRows int
	hollowLine int
	totalLine  int // of the last row so far, if it looks like a total
}

// errLegacy stops a pass that took a file for UTF-8 and found it to be something older.
var errLegacy = errors.New("is not UTF-8")

func surveyFile(ctx context.Context, file source.File, o *Options) (*survey, error) {
	c, err := openContent(ctx, file, o.encoding)
	if err != nil {
		return nil, err
	}
	s := &survey{content: c, options: o, line: 1}
	if err = s.run(ctx); errors.Is(err, errLegacy) {
		c.encoding = text.Windows1252
		s = &survey{content: c, options: o, line: 1, warnings: []string{
			err.Error() + ", so the file is read as Windows-1252; the option encoding names another",
		}}
		err = s.run(ctx)
	}
	return s, err
}

func (s *survey) run(ctx context.Context) error {
	input, err := s.stream(ctx, nil)
	if err != nil {
		return err
	}
	var page sheet
	var ended bool
	if page.buffer, ended, err = s.sniff(input); err != nil {
		return err
	}
	offset, done := int64(0), s.start
	for size := blockBytes; ; {
		s.line += countLines(asText(page.buffer[:done]))
		offset, page.buffer = offset+int64(done), page.buffer[:copy(page.buffer, page.buffer[done:])]
		if !ended {
			if page.buffer, ended, err = input.fill(page.buffer, size); err != nil {
				return err
			}
		}
		if len(page.buffer) == 0 {
			s.finish()
			return nil
		}
		if flaw := page.split(&s.layout, ended); flaw != nil {
			return fault.New(fault.ErrCorrupt, "%s: %s", s.place(asText(page.buffer), flaw.at), flaw.what)
		}
		if done, size = len(page.text), blockBytes; done == 0 {
			if size = min(2*len(page.buffer), limits.TextBytes+len("\r\n")); size <= len(page.buffer) {
				return s.tooLong()
			}
		}
		if err := s.observe(&page, offset); err != nil {
			return err
		}
	}
}

func (s *survey) tooLong() error {
	return fault.New(fault.ErrLimit, "%s: a row is longer than %d MB; a quote may have been left open", s.place("", 0), limits.TextBytes>>20)
}

// place names the line at an offset of the text in hand.
func (s *survey) place(text string, at int) string {
	return fmt.Sprintf("%s, line %d", s.file.Name(), s.line+countLines(text[:at]))
}

// sniff reads enough of the file to know its dialect, and returns that text.
func (s *survey) sniff(input *stream) (buffer []byte, ended bool, err error) {
	for size := blockBytes / 8; !ended && size <= limits.TextBytes; size *= 2 {
		if buffer, ended, err = input.fill(buffer, size); err != nil {
			return nil, false, err
		}
		if err := s.refuseOthers(asText(buffer)); err != nil {
			return nil, false, err
		}
		lines := countLines(asText(buffer)) - strings.Count(asText(buffer), "\n#")
		if s.options.skip != nil {
			lines -= *s.options.skip
		}
		if ended || lines >= sampleRows || size == limits.TextBytes {
			if s.dialect = sniff(asText(buffer), ended, s.options); s.dialect != nil {
				return buffer, ended, s.begin(asText(buffer))
			}
		}
	}
	if !ended {
		return nil, false, s.tooLong()
	}
	return nil, false, fault.New(fault.ErrCorrupt, "%s has no header and no rows", s.file.Name())
}

// refuseOthers returns an error for the start of a file that is not a table as text.
func (s *survey) refuseOthers(text string) error {
	text = text[:min(len(text), 1024)]
	start := strings.Join(strings.Fields(strings.TrimPrefix(text, zeroWidth)), "")
	switch {
	case len(text) >= 4 && (text[0] == 0) == (text[2] == 0) && (text[1] == 0) == (text[3] == 0) && (text[0] == 0) != (text[1] == 0):
		return fault.New(fault.ErrUnsupported, "%s %w; if it is UTF-16 without a byte-order mark, set the option encoding to utf-16le or utf-16be",
			s.file.Name(), part.ErrNotATable)
	case strings.ContainsFunc(text, func(r rune) bool { return r < '\t' && r != rune(s.options.delimiter) || r == 0 }):
		return fault.New(fault.ErrUnsupported, "%s %w", s.file.Name(), part.ErrNotATable)
	case strings.HasPrefix(start, `{"`) || strings.HasPrefix(start, `[{`) || strings.HasPrefix(start, `[[`):
		return fault.New(fault.ErrUnsupported, "%s is JSON, which is not supported; convert it to CSV or Parquet", s.file.Name())
	}
	return nil
}

// begin names the columns, once the dialect of a text is known.
func (s *survey) begin(text string) error {
	if s.width > limits.TableColumns {
		return fault.New(fault.ErrLimit, "%s has %d columns; the limit is %d", s.file.Name(), s.width, limits.TableColumns)
	}
	for i, name := range s.names {
		if s.columns = append(s.columns, part.Column{Name: name}); i < len(s.units) && s.units[i] != "" {
			s.columns[i].Attrs = types.Attrs{{Name: "units", Value: s.units[i]}}
		}
	}
	part.NameColumns(s.columns)
	for _, column := range s.columns {
		s.evidence = append(s.evidence, newEvidence(column.Name, s.options))
	}
	if s.title >= 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("%s: %s is left out, with all else above the header; the option skip says how many lines to leave out",
			s.place(text, s.title), excerpt(text[s.title:nextLine(text, s.title)])))
	}
	if s.units != nil {
		s.warnings = append(s.warnings, s.place(text, s.unitsAt)+" is read as units; with the option header set to true it is a row of values")
	}
	if s.headerless {
		s.warnings = append(s.warnings, s.place(text, s.start)+" is read as values, not as names; the option header settles which it is")
	}
	return s.checkEncoding(text[:s.start])
}

func (s *survey) checkEncoding(page string) error {
	if at := strings.IndexByte(page, 0); at >= 0 {
		return fault.New(fault.ErrCorrupt, "%s has a NUL byte, which text never has", s.place(page, at))
	}
	at := len(text.ValidPrefix(page))
	s.unicode = s.unicode || utf8.RuneCountInString(page[:at]) < at
	switch {
	case at == len(page):
		return nil
	case s.unicode || s.options.encoding != nil:
		return fault.New(fault.ErrCorrupt, "%s has the byte %#x, which is not UTF-8 as the text before it is; mend the line, or set the option encoding",
			s.place(page, at), page[at])
	default:
		return fmt.Errorf("%s %w", s.place(page, at), errLegacy)
	}
}

func (s *survey) observe(page *sheet, offset int64) error {
	if err := s.checkEncoding(page.text); err != nil {
		return err
	}
	// Columns tend to ask about the same few rows, so counting goes on from the last answer.
	line, counted := s.line, 0
	lineAt := func(at int) int {
		if at < counted {
			line -= countLines(page.text[at:counted])
		} else {
			line += countLines(page.text[counted:at])
		}
		counted = at
		return line
	}
	for i := range s.evidence {
		s.evidence[i].observe(page, i, s.width, s.options.nulls, func(c cell) witness {
			return witness{s.file.Name(), strings.Clone(c.value(page.text)), lineAt(int(c.lo))}
		})
	}
	if s.hollowRows == 0 && len(page.hollow) > 0 {
		s.hollowLine = lineAt(page.hollow[0])
	}
	if s.hollowRows += len(page.hollow); page.rows == 0 {
		return nil
	}
	s.blocks = append(s.blocks, block{offset, len(page.text), page.rows, crc32.ChecksumIEEE(page.buffer[:len(page.text)])})
	s.totalLine = 0
	if label := page.cells[len(page.cells)-s.width]; isTotal(label.in(page.text)) {
		s.totalLine = lineAt(int(label.lo))
	}
	return nil
}

// finish drops the columns that trailing delimiters made: those at the end with no name and no value.
func (s *survey) finish() {
	for last := s.width - 1; last > 0 && s.names[last] == ""; last-- {
		if e := &s.evidence[last]; e.typed+e.words+e.gaps > 0 {
			break
		}
		s.columns, s.evidence = s.columns[:last], s.evidence[:last]
	}
	if s.totalLine > 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("%s, line %d looks like a total, but is read as any other row; WHERE can leave it out",
			s.file.Name(), s.totalLine))
	}
	if s.hollowRows > 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("%s, line %d has only delimiters, and is left out (%s in all)",
			s.file.Name(), s.hollowLine, counted(s.hollowRows, "such row")))
	}
}
