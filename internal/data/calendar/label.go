package calendar

import (
	"bytes"
	"strconv"
	"strings"
)

// Format returns an instant's label as YYYY-MM-DD HH:MM:SS, with a fraction only if it has one.
func (c Calendar) Format(instant int64) string { return c.Fields(instant).String() }

// String returns the label as YYYY-MM-DD HH:MM:SS, with a fraction only if it has one.
func (f Fields) String() string { return string(f.Append(make([]byte, 0, 32))) }

// Append appends the text of String.
func (f Fields) Append(dst []byte) []byte {
	return AppendClock(append(f.AppendDate(dst), ' '), uint64(f.Clock()))
}

// AppendDate appends YYYY-MM-DD.
func (f Fields) AppendDate(dst []byte) []byte {
	if f.Year < 0 {
		dst = append(dst, '-')
	}
	dst = append(appendPadded(dst, uint64(max(f.Year, -f.Year)), 4), '-')
	dst = append(appendPadded(dst, uint64(f.Month), 2), '-')
	return appendPadded(dst, uint64(f.Day), 2)
}

// AppendClock appends microseconds as HH:MM:SS, with a fraction that has no trailing zeros.
func AppendClock(dst []byte, micros uint64) []byte {
	seconds := micros / 1e6
	dst = append(appendPadded(dst, seconds/3600, 2), ':')
	dst = append(appendPadded(dst, seconds/60%60, 2), ':')
	dst = appendPadded(dst, seconds%60, 2)
	if micros%1e6 != 0 {
		dst = bytes.TrimRight(appendPadded(append(dst, '.'), micros%1e6, 6), "0")
	}
	return dst
}

func appendPadded(dst []byte, n uint64, width int) []byte {
	for limit := uint64(10); width > 1; limit, width = limit*10, width-1 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendUint(dst, n, 10)
}

// ParseInstant reads a label as ParseLabel does, and returns its instant in UTC.
func (c Calendar) ParseInstant(text string) (int64, bool) {
	f, offset, ok := ParseLabel(text)
	if !ok {
		return 0, false
	}
	instant, ok := c.Instant(f)
	return instant - offset, ok
}

// ParseLabel reads
//
//	[-]Y-M-D[( |T)H[:M[:S[.fraction]]]][ ][Z|UTC|GMT][(+|-)[H]H[[:]MM]]
//
// where / may stand for - in the date. It returns the zone's offset from UTC
// in microseconds. Any month may have 31 days: Instant says which ones do.
func ParseLabel(text string) (f Fields, offset int64, ok bool) {
	s := scanner{rest: strings.TrimSpace(text)}
	negative := s.accept("-")
	f.Year = s.number(6)
	if negative {
		f.Year = -f.Year
	}
	separator := "-"
	if strings.HasPrefix(s.rest, "/") {
		separator = "/"
	}
	s.expect(separator)
	f.Month = s.number(2)
	s.expect(separator)
	f.Day = s.number(2)
	if s.accept("T") || s.spaces() && s.digits() > 0 {
		s.clock(&f)
	}
	offset = s.zone()
	if f.Hour == 24 && f.Clock() == Day {
		f.Hour, offset = 0, offset-Day
	}
	return f, offset, !s.failed && s.rest == "" && f.inRange()
}

type scanner struct {
	rest   string
	failed bool
}

func (s *scanner) accept(word string) bool {
	if len(s.rest) < len(word) || !strings.EqualFold(s.rest[:len(word)], word) {
		return false
	}
	s.rest = s.rest[len(word):]
	return true
}

func (s *scanner) expect(word string) { s.failed = !s.accept(word) || s.failed }

func (s *scanner) spaces() bool {
	before := len(s.rest)
	s.rest = strings.TrimLeft(s.rest, " ")
	return len(s.rest) < before
}

// digits counts the digits that come next.
func (s *scanner) digits() (n int) {
	for n < len(s.rest) && '0' <= s.rest[n] && s.rest[n] <= '9' {
		n++
	}
	return n
}

// number reads from one to most digits.
func (s *scanner) number(most int) (value int) {
	n := min(s.digits(), most)
	for _, digit := range s.rest[:n] {
		value = value*10 + int(digit-'0')
	}
	s.rest, s.failed = s.rest[n:], s.failed || n == 0
	return value
}

func (s *scanner) clock(f *Fields) {
	if f.Hour = s.number(2); !s.accept(":") {
		return
	}
	if f.Minute = s.number(2); !s.accept(":") {
		return
	}
	if f.Second = s.number(2); !s.accept(".") || s.digits() == 0 {
		return
	}
	places := s.digits()
	for f.Micro = s.number(6); places < 6; places++ {
		f.Micro *= 10
	}
	s.rest = s.rest[s.digits():]
}

func (s *scanner) zone() int64 {
	s.spaces()
	if s.accept("Z") || s.accept("UTC") || s.accept("GMT") {
		s.spaces()
	}
	sign := int64(1)
	if s.accept("-") {
		sign = -1
	} else if !s.accept("+") {
		return 0
	}
	hourDigits := 2
	if s.digits() == 3 {
		hourDigits = 1
	}
	hours, minutes := s.number(hourDigits), 0
	if s.accept(":") || s.digits() > 0 {
		minutes = s.number(2)
	}
	s.failed = s.failed || hours > 23 || minutes > 59
	return sign * (int64(hours)*Hour + int64(minutes)*Minute)
}
