package message

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/grib/internal/geometry"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
	"github.com/ravelsql/ravel/storage/grib/internal/packing"
)

// The sections of edition 2.
const (
	originSection = iota + 1
	localSection
	gridSection
	productSection
	packingSection
	bitmapSection
	dataSection
)

// follows reports whether a section may come after another.
func follows(number, previous int) bool {
	if previous == dataSection {
		return number >= localSection && number <= productSection
	}
	return number == previous+1 || previous == originSection && number == gridSection
}

func (s *Scanner) edition2(ctx context.Context, message Span, discipline int) error {
	if err := s.checkLength(message); err != nil {
		return err
	}
	var (
		origin     octets.Section
		stored     Stored
		lastBitmap Span
		previous   int
	)
	field, end := Field{Message: message}, message.End()-4
	for at := message.Offset + 16; at < end || previous != dataSection; {
		section, err := s.bytes(ctx, at, 6)
		if err != nil {
			return err
		}
		length, number := section.Uint(1, 4), section.Byte(5)
		if !follows(number, previous) || length > end-at || length < [...]int64{0, 21, 5, 14, 11, 11, 6, 5}[number] {
			return s.damaged(at, "is damaged: it has an impossible section")
		}
		if number != localSection && number < bitmapSection {
			if section, err = s.bytes(ctx, at, length); err != nil {
				return err
			}
		}
		switch number {
		case originSection:
			origin = section
		case gridSection:
			field.Grid = s.grid(section, geometry.Edition2)
		case productSection:
			field.Product, field.Unsupported = readProduct(origin, section, discipline)
		case packingSection:
			stored = Stored{Packing: packing.Edition2(slices.Clone(section))}
		case bitmapSection:
			if section.Byte(6) == 0 {
				lastBitmap = Span{at + 6, length - 6}
			}
			stored.setBitmap(section.Byte(6), lastBitmap)
		case dataSection:
			stored.Data = Span{at + 5, length - 5}
			field.Stored = new(stored)
			if err := s.add(new(field)); err != nil {
				return err
			}
			field.Ordinal++
		}
		at, previous = at+length, number
	}
	return nil
}

func (s *Stored) setBitmap(indicator int, last Span) {
	const own, repeated, none = 0, 254, 255
	switch {
	case indicator == none:
	case indicator != own && indicator != repeated:
		s.Packing.Unsupported = errPredefinedBitmap()
	case last.Offset == 0:
		s.Packing.Unsupported = fault.New(fault.ErrCorrupt, "the field repeats a bitmap, but its message has none before it")
	default:
		s.Bitmap = last
	}
}

func errPredefinedBitmap() error {
	return fault.New(fault.ErrUnsupported, "a bitmap known only by its centre's number is not supported")
}
