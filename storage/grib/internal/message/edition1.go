package message

import (
	"context"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/storage/grib/internal/geometry"
	"github.com/ravelsql/ravel/storage/grib/internal/names"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
	"github.com/ravelsql/ravel/storage/grib/internal/packing"
)

// edition1 returns the message's true span: for one over 8 MB, ECMWF counts in units of 120 bytes.
func (s *Scanner) edition1(ctx context.Context, message Span) (_ Span, err error) {
	const hasGrid, hasBitmap, large, largeUnit, dataHeader = 0x80, 0x40, 1 << 23, 120, 11
	if message.Length < large {
		err = s.checkLength(message)
	}
	at := message.Offset + 8
	// next returns a section's first bytes, which are all of them if it is whole, and passes over it.
	next := func(least int64, whole bool) (section octets.Section) {
		if err == nil {
			section, err = s.bytes(ctx, at, least)
		}
		length := section.Uint(1, 3)
		if err == nil && length < least && (least != dataHeader || message.Length < large) {
			err = s.damaged(at, "is damaged: it has an impossible section")
		}
		if err == nil && whole {
			section, err = s.bytes(ctx, at, length)
		}
		at += length
		return section
	}
	product := next(28, true)
	field := &Field{Stored: new(Stored)}
	if product.Byte(8)&hasGrid != 0 {
		field.Grid = s.grid(next(10, true), geometry.Edition1)
	} else {
		field.Grid = geometry.Predefined(product.Byte(7))
	}
	var bitmap octets.Section
	if start := at; product.Byte(8)&hasBitmap != 0 {
		bitmap = next(6, false)
		field.Stored.Bitmap = Span{start + 6, at - start - 6}
	}
	start := at + dataHeader
	data := next(dataHeader, false)
	if err != nil {
		return message, err
	}
	if length := data.Uint(1, 3); message.Length >= large && length < largeUnit {
		message.Length = (message.Length-large)*largeUnit - length + 4
		at = message.End() - 4
	}
	if at < start || at > message.End()-4 {
		return message, s.damaged(message.Offset, "is damaged: the sections do not fit the message")
	}
	if err := s.checkLength(message); err != nil {
		return message, err
	}
	field.Message, field.Stored.Data, field.Stored.Packing = message, Span{start, at - start}, packing.Edition1(data, product.Int(27, 2))
	if bitmap.Uint(5, 2) != 0 {
		field.Stored.Packing.Unsupported = errPredefinedBitmap()
	}
	field.Product, field.Unsupported = readProduct1(product)
	return message, s.add(field)
}

func readProduct1(s octets.Section) (Product, error) {
	r := &reader{s: s}
	r.Code = names.Code{Edition: 1, Centre: s.Byte(5), Category: s.Byte(4), Number: s.Byte(9)}
	if s.Byte(26) == names.ECMWF && r.Code.Category >= 128 { // other centres' data in ECMWF's archive
		r.Code.Centre = names.ECMWF
	}
	r.Level = Level{Type: s.Byte(10), SecondType: names.NoSurface, Value: float64(s.Uint(11, 2))}
	if _, layer := names.Level1(r.Code.Centre, r.Level.Type); layer {
		r.Level.SecondType, r.Level.Value, r.Level.Second = r.Level.Type, float64(s.Byte(11)), float64(s.Byte(12))
	}
	reference, valid := date(100*(s.Byte(25)-1)+s.Byte(13), s.Byte(14), s.Byte(15), s.Byte(16), s.Byte(17), 0)
	if !valid {
		return r.Product, errDate()
	}
	r.Reference, r.start = reference.Unix(), reference
	r.timing1()
	switch {
	case len(s) >= 51 && (s.Byte(5) == names.ECMWF || s.Byte(26) == names.ECMWF):
		r.localECMWF()
	case len(s) >= 45 && s.Byte(5) == names.NCEP && s.Byte(41) == 1:
		r.localNCEP()
	}
	return r.Product, r.err
}

// timing1 follows code table 5.
func (r *reader) timing1() {
	s := r.s
	unit, first, second := s.Byte(18), s.Uint(19, 1), s.Uint(20, 1)
	switch unit {
	case 13, 14: // quarters and halves of an hour
		unit, first, second = 0, first*15*int64(unit-12), second*15*int64(unit-12)
	case 254:
		unit = 13
	}
	switch indicator := s.Byte(21); indicator {
	case 0, 1:
		second = first
	case 10:
		first = first<<8 + second
		second = first
	case 2:
		r.Statistic, r.Process = "range", 255
	case 3, 4, 5:
		r.Process = [...]int{0, 1, 4}[indicator-3]
		r.Statistic = names.Statistic(r.Process)
	case 113, 123, 124: // of many forecasts or analyses, which P2 spaces; the step is that of each
		r.Statistic, r.Process, second = map[int]string{113: "avgfc", 123: "avgua", 124: "avgia"}[indicator], 255, first
	default:
		r.Statistic, r.Process = fmt.Sprint("range", indicator), 255
	}
	end := r.after(r.start, unit, second).Unix()
	r.Step, r.Period = end-r.Reference, end-r.after(r.start, unit, first).Unix()
}

// localECMWF reads the member from the local definitions that have one.
func (r *reader) localECMWF() {
	const ensembleMean, ensembleSpread = 17, 18 // types of MARS
	s := r.s
	switch definition := s.Byte(41); {
	case s.Byte(43) == ensembleMean:
		r.addDetail("mean")
	case s.Byte(43) == ensembleSpread:
		r.addDetail("spread")
	case slices.Contains([]int{1, 13, 18, 26, 30, 36}, definition):
		r.Member, r.InEnsemble = s.Byte(50), true
		if definition == 13 {
			r.addDetail(fmt.Sprintf("direction%d_frequency%d", s.Byte(52), s.Byte(53)))
		}
	case slices.Contains([]int{12, 15, 16, 23}, definition):
		r.Member, r.InEnsemble = int(s.Uint(50, 2)), true
	}
}

// localNCEP numbers an ensemble's controls 0, and then each negative and positive perturbation in turn.
func (r *reader) localNCEP() {
	switch kind, number := r.s.Byte(42), r.s.Byte(43); kind {
	case 1:
		r.InEnsemble = true
	case 2, 3:
		r.Member, r.InEnsemble = 2*number+kind-3, true
	default:
		r.addDetail(fmt.Sprint("derived", r.s.Byte(44)))
	}
}
