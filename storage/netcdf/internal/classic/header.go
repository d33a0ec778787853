package classic

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/attr"
)

// The versions, which are the fourth byte of the file.
const (
	cdf1 = 1
	cdf2 = 2 // 64-bit offsets
	cdf5 = 5 // 64-bit counts too, and more types
)

// The tags of the header's lists.
const (
	dimensionTag = 10
	variableTag  = 11
	attributeTag = 12
)

// streaming is the number of records in a file whose writer could not seek back to count them.
const streaming = -1

// elements are the types, from number 1.
var elements = [...]format.Element{
	{Class: format.Int, Size: 1}, {Class: format.Bytes, Size: 1}, {Class: format.Int, Size: 2},
	{Class: format.Int, Size: 4}, {Class: format.Float, Size: 4}, {Class: format.Float, Size: 8},
	{Class: format.Uint, Size: 1}, {Class: format.Uint, Size: 2}, {Class: format.Uint, Size: 4},
	{Class: format.Int, Size: 8}, {Class: format.Uint, Size: 8},
}

type dimension struct {
	name   string
	length int // 0 for the record dimension
}

type variable struct {
	*format.Array
	record bool
	begin  int64
	slab   int64 // the bytes of one record, or of all of a fixed variable
}

// parser reads the header, fetching more of the file as it goes. After the
// first error every read gives zeros, so that callers check once.
type parser struct {
	ctx     context.Context
	file    source.File
	size    int64
	data    []byte
	at      int
	version byte
	err     error
}

func (p *parser) fail(kind error, problem string, args ...any) {
	if p.err == nil {
		p.err = fault.New(kind, "%s: %s, in the header at offset %d", p.file.Name(), fmt.Sprintf(problem, args...), p.at)
	}
}

// take returns count items of a size, and skips their padding to 4 bytes, whatever it holds.
func (p *parser) take(count, size int) []byte {
	if !p.holds(count, size) {
		return nil
	}
	start, end := p.at, p.at+(count*size+3)&^3
	if have := len(p.data); end > have {
		want := max(end, int(min(int64(4*have), p.size)))
		p.data = slices.Grow(slices.Clip(p.data), want-have)[:want]
		if p.err = p.file.ReadAt(p.ctx, p.data[have:], int64(have)); p.err != nil {
			return nil
		}
	}
	p.at = end
	return p.data[start : start+count*size]
}

// holds reports whether the header has room for count more items of a size.
func (p *parser) holds(count, size int) bool {
	switch {
	case int64(count) > (p.size-int64(p.at))/int64(size):
		p.fail(fault.ErrCorrupt, "the file is truncated or damaged: it ends after %d bytes", p.size)
	case count > (limits.MetadataBytes-p.at)/size:
		p.fail(fault.ErrLimit, "the metadata is larger than %d bytes", limits.MetadataBytes)
	}
	return p.err == nil
}

func (p *parser) word() uint64 {
	if data := p.take(1, 4); data != nil {
		return uint64(binary.BigEndian.Uint32(data))
	}
	return 0
}

func (p *parser) number(wide bool) uint64 {
	if wide {
		return p.word()<<32 | p.word()
	}
	return p.word()
}

func (p *parser) nonNegative(value uint64) int {
	if value > math.MaxInt {
		p.fail(fault.ErrCorrupt, "a count or an offset is negative")
		return 0
	}
	return int(value)
}

func (p *parser) count() int { return p.nonNegative(p.number(p.version == cdf5)) }

func (p *parser) records() int {
	value := p.number(p.version == cdf5)
	if value == math.MaxUint64 || p.version != cdf5 && value == math.MaxUint32 {
		return streaming
	}
	return p.nonNegative(value)
}

func (p *parser) name() string { return attr.Text(p.take(p.count(), 1)) }

func (p *parser) element() format.Element {
	number := p.word()
	if number == 0 || number > uint64(len(elements)) {
		p.fail(fault.ErrCorrupt, "there is no type number %d", number)
		return elements[0]
	}
	return elements[number-1]
}

// leastItemBytes is the length of a name, and one more number.
const leastItemBytes = 8

// list reads a tag, a count and that many items. An absent list is two zeros.
func list[T any](p *parser, tag uint64, item func() T) []T {
	found, count := p.word(), p.count()
	if found != tag && (found != 0 || count != 0) {
		p.fail(fault.ErrCorrupt, "a list has the tag %d instead of %d", found, tag)
	}
	var items []T
	for ; count > 0 && p.holds(count, leastItemBytes); count-- {
		items = append(items, item())
	}
	return items
}

// dimension reads
//
//	name | length
func (p *parser) dimension() dimension {
	d := dimension{p.name(), p.count()}
	if d == (dimension{}) { // or a run of zeros would be millions of them
		p.fail(fault.ErrCorrupt, "a dimension has neither a name nor a length")
	}
	return d
}

// attribute reads
//
//	name | type | count | values
func (p *parser) attribute() types.Attr {
	name, element := p.name(), p.element()
	data := p.take(p.count(), element.Size)
	if element.Class == format.Bytes {
		return types.Attr{Name: name, Value: attr.Text(data)}
	}
	return types.Attr{Name: name, Value: attr.Numbers(element, binary.BigEndian, data)}
}

// variable reads
//
//	name | rank | dimension numbers | attributes | type | size | offset
func (p *parser) variable(dimensions []dimension) variable {
	v := variable{Array: &format.Array{Name: p.name(), Dims: []string{}, NetCDF: true}}
	rank := p.count()
	if rank > limits.Rank {
		p.fail(fault.ErrLimit, "variable %s has %d dimensions, and the limit is %d", v.Name, rank, limits.Rank)
		return v
	}
	for d := range rank {
		id := p.count()
		if id >= len(dimensions) {
			p.fail(fault.ErrCorrupt, "variable %s uses dimension %d of %d", v.Name, id, len(dimensions))
			return v
		}
		if dimensions[id].length == 0 {
			if v.record = true; d > 0 {
				p.fail(fault.ErrCorrupt, "the record dimension is not the first of variable %s", v.Name)
			}
		}
		v.Dims, v.Shape = append(v.Dims, dimensions[id].name), append(v.Shape, dimensions[id].length)
	}
	v.Attrs = list(p, attributeTag, p.attribute)
	v.Element = p.element()
	p.number(p.version == cdf5) // the size is redundant, and wrong above 4 GB
	v.begin = int64(p.nonNegative(p.number(p.version != cdf1)))
	return v
}
