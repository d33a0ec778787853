// Package message finds the fields of a GRIB file, and reads what each one is. It reads no values.
//
//	edition 1:  GRIB length 1 | product | grid? | bitmap? | packing and data | 7777
//	edition 2:  GRIB 2 length | 1 origin | 2 local? | 3 grid | 4 product | 5 packing | 6 bitmap | 7 data | 7777
//
// In edition 2 the sections from 2, 3 or 4 to 7 may be repeated, once for each field.
package message

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/storage/grib/internal/geometry"
	"github.com/ravelsql/ravel/storage/grib/internal/names"
	"github.com/ravelsql/ravel/storage/grib/internal/packing"
)

// Field is one quantity on one grid, at one time and level.
type Field struct {
	Product
	Grid *geometry.Grid
	// Message is where its message is, of whose fields it is the one numbered Ordinal.
	Message Span
	Ordinal int
	// Stored is nil if the field is known only from an index.
	Stored *Stored
	// Unsupported is why its product cannot be read.
	Unsupported error
}

// Span is a range of a file.
type Span struct{ Offset, Length int64 }

// End is the offset after the span.
func (s Span) End() int64 { return s.Offset + s.Length }

// Stored is where a field's values are.
type Stored struct {
	Packing packing.Packing
	Bitmap  Span // its Offset is 0 if there is none
	Data    Span
}

// Product is what a field holds. Times are in seconds, since 1970 for a date.
type Product struct {
	Code      names.Code
	Level     Level
	Reference int64
	Timing
	Variant
}

// Level is a surface, or the layer from one to another. Its numbers are as its edition has them.
type Level struct {
	Type, SecondType int
	Value, Second    float64
}

// Timing places a field after its reference time.
type Timing struct {
	// Step is the time from the reference to the instant, or to the end of the statistic's interval.
	Step int64
	// Statistic is "" for an instant. Process is its number in code table 4.10.
	Statistic string
	Process   int
	Period    int64
}

// Variant is what else tells fields apart. Its texts can be suffixes of a name.
type Variant struct {
	Member     int
	InEnsemble bool
	// Measure is set if the values are not the parameter's own: "prob_gt_273p15", "pct90" or "error".
	Measure string
	// Detail is such as an ensemble's "mean", a constituent or a satellite's band.
	Detail string
	// Constituent is a chemical or an aerosol, as a term of the table of names.
	Constituent string
}

// Word spells a number as a part of a name: -0.5 is m0p5.
func Word(number float64) string {
	return strings.ReplaceAll(strings.ReplaceAll(strconv.FormatFloat(number, 'f', -1, 64), ".", "p"), "-", "m")
}

func (v *Variant) addDetail(words ...string) {
	v.Detail = strings.TrimPrefix(v.Detail+"_"+strings.Join(words, "_"), "_")
}

// Unreadable returns why the field's values cannot be read, as far as its headers tell, or nil.
func (f *Field) Unreadable() error {
	if err := cmp.Or(f.Grid.Unsupported, f.Unsupported); err != nil || f.Stored == nil {
		return err
	}
	return f.Stored.Packing.Unsupported
}
