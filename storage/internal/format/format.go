// Package format is what the formats of grids have in common: groups of arrays as
// stored, before any CF decoding, and where the bytes of each chunk are.
package format

import (
	"context"
	"time"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
)

// Container is an open store or file. It is safe for concurrent use.
type Container interface {
	// Group reads the group at a slash-separated path; "" is the root. If the
	// path names an array, the group holds that array alone and is marked Bare.
	Group(ctx context.Context, path string) (*Group, error)
	// Format names the format for users, such as "Zarr v3" or "NetCDF-4".
	Format() string
	// Release gives up open descriptors. A later read opens them again.
	Release()
}

// Sibling is a Container whose arrays depend on the other files of a set, as in GRIB, where t is t_surface if there is another t.
type Sibling interface {
	Container
	// Together returns the root of each of some files in this format, arranged as a part of them all.
	// A file that would not tile with the others has several, each of which counts as a file.
	Together(files []Sibling) [][]*Group
}

// Group is a set of arrays and the names of the groups below it.
type Group struct {
	Attrs    types.Attrs
	Arrays   []*Array // in file order; by name in Zarr
	Groups   []string
	Bare     bool
	Warnings []string
}

// Array is one stored array. Making one costs nothing per chunk.
type Array struct {
	Name  string
	Dims  []string // nil if it declares no names; "" for one unnamed dimension
	Shape []int
	Attrs types.Attrs // without the format's own bookkeeping

	Element Element
	// ChunkShape is the smallest unit that is located and decoded alone: the inner
	// chunk of a shard, or a virtual chunk of a contiguous array. A cursor numbers
	// cells within this whole shape, at the array's edges too.
	ChunkShape []int
	// Uneven, if set, gives each chunk a shape of its own, of which ChunkShape is the
	// largest. The last chunk along a dimension may reach past the array's end.
	Uneven   []grid.Edges
	Codecs   string // for users, such as "Blosc-LZ4, shuffle"
	Seekable bool   // what the chunks' Decoder reports, known before any is located
	Plain    bool   // the cells are stored as they are, one after another
	Chunks   Locator

	// Fill is the cell of an absent chunk, as Cursor.Cells would give it; nil is zeros.
	// For VarText it is the text itself.
	Fill []byte
	// FillMasks is set where the format's fill is also the missing value: in Zarr v2, and as GDAL writes v3.
	FillMasks bool
	// Supplied is set if locating a chunk makes its cells, which is slow, as if they were remote.
	Supplied bool
	// Quick is set if making them is only work, with no latency to hide.
	Quick bool
	// Mask, if set, is an array of the same shape, in chunks of its own. Where it is NULL, so is this one.
	Mask *Array
	// Blanks is set if text of fixed width is padded with spaces.
	Blanks bool
	// NetCDF is set where that library's conventions hold, such as its default fill for floats.
	NetCDF bool

	// Unsupported is why the cells cannot be read. Name, Dims, Shape and Attrs still hold.
	Unsupported error
}

// Class is the family of an element type.
type Class uint8

// The classes.
const (
	Bool      Class = iota
	Int             // of 1, 2, 4 or 8 bytes
	Uint            // of 1, 2, 4 or 8 bytes
	Float           // of 2, 4 or 8 bytes
	Datetime        // int64 Ticks since 1970; the smallest is NaT
	Timedelta       // int64 Ticks; the smallest is NaT
	Bytes           // fixed-width text, NUL-padded; a NetCDF char has Size 1
	UTF32           // fixed-width text, NUL-padded
	VarText         // variable-length text, read with Cursor.Strings
)

// Element is the type of an array's cells.
type Element struct {
	Class Class
	Size  int // in bytes; 0 for VarText

	// One step of a Datetime or a Timedelta is Tick, or TickMonths for years and months.
	Tick       time.Duration
	TickMonths int
}
