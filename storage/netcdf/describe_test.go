package netcdf

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// describe reads all of a file, into the lines that testdata/describe.py also writes.
func describe(ctx context.Context, file source.File) (string, error) {
	container, err := Open(ctx, file)
	if err != nil {
		return "", err
	}
	defer container.Release()
	var out strings.Builder
	err = describeGroup(ctx, &out, container, "/")
	return out.String(), err
}

func describeGroup(ctx context.Context, out *strings.Builder, container format.Container, name string) error {
	group, err := container.Group(ctx, name)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "group", name)
	describeAttrs(out, group.Attrs)
	for _, warning := range group.Warnings {
		fmt.Fprintln(out, "warning:", warning)
	}
	for _, array := range group.Arrays {
		cells, err := readArray(ctx, array)
		if err != nil {
			return fmt.Errorf("%s: %w", array.Name, err)
		}
		dimensions := make([]string, len(array.Dims))
		for d, name := range array.Dims {
			dimensions[d] = fmt.Sprintf("%s=%d", name, array.Shape[d])
		}
		fmt.Fprintf(out, "%s(%s) %s\n", array.Name, strings.Join(dimensions, ", "), digestCells(array.Element, cells))
		describeAttrs(out, array.Attrs)
	}
	for _, child := range group.Groups {
		if err := describeGroup(ctx, out, container, path.Join(name, child)); err != nil {
			return err
		}
	}
	return nil
}

func describeAttrs(out *strings.Builder, attrs types.Attrs) {
	for _, a := range attrs {
		kind, data := "text", []byte(nil)
		switch value := a.Value.(type) {
		case string:
			data = []byte(value + "\x00")
		case []string:
			data = []byte(strings.Join(value, "\x00") + "\x00")
		default:
			number := reflect.TypeOf(value).Elem()
			kind = fmt.Sprint(number.Name()[:1], number.Size())
			data, _ = binary.Append(nil, binary.LittleEndian, value)
		}
		fmt.Fprintf(out, "  @%s %s %08x\n", a.Name, kind, crc32.ChecksumIEEE(data))
	}
}

func digestCells(element format.Element, cells []string) string {
	kind := map[format.Class]string{format.Int: "i", format.Uint: "u", format.Float: "f", format.Bytes: "S"}[element.Class]
	if kind == "" || kind == "S" && element.Size > 1 {
		var data bytes.Buffer
		for _, cell := range cells {
			data.WriteString(strings.TrimRight(cell, "\x00") + "\x00")
		}
		return fmt.Sprintf("text %08x", crc32.ChecksumIEEE(data.Bytes()))
	}
	return fmt.Sprintf("%s%d %08x", kind, element.Size, crc32.ChecksumIEEE([]byte(strings.Join(cells, ""))))
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// advance steps through a shape in C order, and reports whether there is more.
func advance(index, shape []int) bool {
	for d := len(index) - 1; d >= 0; d-- {
		if index[d]++; index[d] < shape[d] {
			return true
		}
		index[d] = 0
	}
	return false
}

// readArray returns the bytes of each cell, in C order.
func readArray(ctx context.Context, a *format.Array) ([]string, error) {
	if a.Unsupported != nil || product(a.Shape) == 0 {
		return nil, a.Unsupported
	}
	rank := len(a.Shape)
	cells, grid := make([]string, product(a.Shape)), make([]int, rank)
	for d := range grid {
		grid[d] = (a.Shape[d]-1)/a.ChunkShape[d] + 1
	}
	for index, more := make([]int, rank), true; more; more = advance(index, grid) {
		chunk, err := readChunk(ctx, a, index)
		if err != nil {
			return nil, err
		}
		within := make([]int, rank)
		for _, cell := range chunk {
			place, inside := 0, true
			for d := range rank {
				position := index[d]*a.ChunkShape[d] + within[d]
				place, inside = place*a.Shape[d]+position, inside && position < a.Shape[d]
			}
			if inside {
				cells[place] = cell
			}
			advance(within, a.ChunkShape)
		}
	}
	return cells, nil
}

// openChunk returns a chunk's cursor, or nil if it is absent.
func openChunk(ctx context.Context, a *format.Array, index []int) (format.Cursor, error) {
	chunk, err := a.Chunks.Locate(ctx, index)
	if err != nil || chunk.Absent {
		return nil, err
	}
	stored := chunk.Inline
	if stored == nil {
		stored = make([]byte, chunk.Length)
		if err := chunk.File.ReadAt(ctx, stored, chunk.Offset); err != nil {
			return nil, err
		}
	}
	return chunk.Decoder.Open(ctx, codec.Bytes(stored), nil)
}

// readChunk reads runs of growing length, so that they start and end anywhere.
func readChunk(ctx context.Context, a *format.Array, index []int) ([]string, error) {
	cursor, err := openChunk(ctx, a, index)
	if err != nil {
		return nil, err
	}
	count, size := product(a.ChunkShape), a.Element.Size
	if cursor == nil {
		fill := make([]byte, max(size, len(a.Fill)))
		copy(fill, a.Fill)
		return slices.Repeat([]string{string(fill)}, count), nil
	}
	defer cursor.Close()
	cells := make([]string, 0, count)
	for len(cells) < count {
		n := min(len(cells)+3, count-len(cells))
		if a.Element.Class == format.VarText {
			texts, err := cursor.Strings(len(cells), n)
			if err != nil {
				return nil, err
			}
			cells = append(cells, texts...)
			continue
		}
		data, err := cursor.Cells(len(cells), n, make([]byte, n*size))
		if err != nil {
			return nil, err
		}
		for run := string(data); run != ""; run = run[size:] {
			cells = append(cells, run[:size])
		}
	}
	return cells, nil
}
