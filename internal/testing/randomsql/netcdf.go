package randomsql

import (
	"encoding/binary"
	"maps"
	"slices"
)

// textWidth is the length of the dimension that characters lie along.
const textWidth = 20

// cdf is a part of a classic NetCDF file in the CDF-5 form, whose counts have 64 bits.
type cdf []byte

func (c cdf) tag(n int) cdf   { return binary.BigEndian.AppendUint32(c, uint32(n)) }
func (c cdf) count(n int) cdf { return binary.BigEndian.AppendUint64(c, uint64(n)) }

func (c cdf) padded(values any) cdf {
	c, _ = binary.Append(c, binary.BigEndian, values) // numbers have a fixed size
	return append(c, make([]byte, -len(c)&3)...)
}

func (c cdf) name(s string) cdf { return c.count(len(s)).padded([]byte(s)) }

func (c cdf) attrs(attrs map[string]any) cdf {
	if len(attrs) == 0 {
		return c.tag(0).count(0)
	}
	c = c.tag(12).count(len(attrs))
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		if s, isText := attrs[name].(string); isText {
			c = c.name(name).tag(formText.element().netcdf).name(s)
		} else {
			c = c.name(name).tag(formFloat64.element().netcdf).count(1).padded(attrs[name])
		}
	}
	return c
}

// netcdf returns the grid, which must have a cell, as a file.
func (g *grid) netcdf() []byte {
	var blocks []cdf
	for _, v := range g.storedVariables() {
		cells := v.form.stored(v.values)
		if words, isText := cells.([]string); isText {
			characters := make([]byte, textWidth*len(words))
			for i, word := range words {
				copy(characters[i*textWidth:], word)
			}
			cells = characters
		}
		blocks = append(blocks, cdf{}.padded(cells))
	}
	return append(g.netcdfHeader(blocks, len(g.netcdfHeader(blocks, 0))), slices.Concat(blocks...)...)
}

func (g *grid) netcdfHeader(blocks []cdf, offset int) cdf {
	c := cdf("CDF\x05").count(0).tag(10).count(len(g.dims) + 1)
	for _, dim := range g.dims {
		c = c.name(dim).count(g.lengths[dim])
	}
	c = c.name("characters").count(textWidth).attrs(nil).tag(11).count(len(blocks))
	for i, v := range g.storedVariables() {
		ids := each(v.dims, func(dim string) int { return slices.Index(g.dims, dim) })
		if v.form == formText {
			ids = append(ids, len(g.dims))
		}
		c = c.name(v.name).count(len(ids))
		for _, id := range ids {
			c = c.count(id)
		}
		c = c.attrs(g.attrs(v)).tag(v.form.element().netcdf).count(len(blocks[i])).count(offset)
		offset += len(blocks[i])
	}
	return c
}

// pieces cuts the grid along its first dimension, if the coordinates there can put it together again.
func (g *grid) pieces(d dice) (pieces []*grid) {
	if len(g.dims) == 0 || g.variables[0].form == formPosition || g.variables[0].form == formText {
		return []*grid{g}
	}
	along := g.variables[0].values
	for i := 1; i < len(along); i++ {
		if rises := along[i-1] < along[i]; !rises {
			return []*grid{g}
		}
	}
	for lo := 0; lo < len(along); {
		hi := d.between(lo+1, len(along))
		pieces, lo = append(pieces, g.piece(lo, hi)), hi
	}
	return pieces
}

func (g *grid) piece(lo, hi int) *grid {
	piece := &grid{name: g.name, dims: g.dims, lengths: maps.Clone(g.lengths), calendar: g.calendar}
	piece.lengths[g.dims[0]] = hi - lo
	for _, v := range g.variables {
		part := *v
		part.values = make([]float64, piece.cells(v.dims))
		for cell := range part.values {
			index := indexOf(cell, piece.shape(v.dims))
			if d := slices.Index(v.dims, g.dims[0]); d >= 0 {
				index[d] += lo
			}
			part.values[cell] = g.at(v, v.dims, index)
		}
		piece.variables = append(piece.variables, &part)
	}
	return piece
}
