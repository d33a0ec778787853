package netcdf4

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/netcdf/internal/attr"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// placeholderName begins the NAME of a scale that is not a variable.
const placeholderName = "This is a netCDF dimension but not a netCDF variable"

// bookkeeping is what the libraries record about dimensions, in attributes that users do not see.
type bookkeeping struct {
	scale         bool
	dimensionOnly bool
	id            int              // of the dimension that a scale defines
	scales        [][]hdf5.Address // those attached to each axis
	dimensionIDs  []int32          // of each axis; all that a scale of several axes can have
}

// attributes are those of one object.
type attributes struct {
	bookkeeping
	visible types.Attrs
	skipped []string // why, for each one of a type that has no value here
	damage  error    // why some could not be read
}

// readAttributes fails only if reading fails: what is wrong with the attributes themselves is in the result.
func readAttributes(r *hdf5.Reader, object *hdf5.Object) (*attributes, error) {
	stored, err := r.Attributes(object)
	set := &attributes{damage: err, bookkeeping: bookkeeping{id: noID}}
	for i := 0; i < len(stored) && (set.damage == nil || aboutTheFile(set.damage)); i++ {
		if err := set.add(r, &stored[i]); err != nil {
			set.damage = err
		}
	}
	if set.damage != nil && !aboutTheFile(set.damage) {
		return nil, set.damage
	}
	if set.scale = set.visible.Text("CLASS") == "DIMENSION_SCALE"; set.scale {
		set.dimensionOnly = strings.HasPrefix(set.visible.Text("NAME"), placeholderName)
		set.visible = slices.DeleteFunc(set.visible, func(a types.Attr) bool { return a.Name == "CLASS" || a.Name == "NAME" })
	}
	return set, nil
}

func (set *attributes) add(r *hdf5.Reader, a *hdf5.Attribute) (err error) {
	switch {
	case hidden(a.Name):
		return nil
	case a.Err != nil:
		return a.Err
	case a.Name == "DIMENSION_LIST" && a.Type.Class == hdf5.References:
		set.scales, err = r.References(a.Data)
		return err
	case a.Type.Name != "":
		set.skipped = append(set.skipped, fmt.Sprintf("attribute %s is left out, as its type (%s) is not supported", a.Name, a.Type.Name))
		return nil
	}
	value, err := attributeValue(r, a)
	if err != nil {
		return err
	}
	switch ids, _ := value.([]int32); a.Name {
	case "_Netcdf4Coordinates":
		set.dimensionIDs = ids
	case "_Netcdf4Dimid":
		if len(ids) == 1 && ids[0] >= 0 {
			set.id = int(ids[0])
		}
	default:
		set.visible = append(set.visible, types.Attr{Name: attr.Text([]byte(a.Name)), Value: value})
	}
	return nil
}

// hidden reports whether an attribute is bookkeeping that is of no use here.
func hidden(name string) bool {
	switch name {
	case "REFERENCE_LIST", "_NCProperties", "_nc3_strict", "_IsNetcdf4", "_SuperblockVersion":
		return true
	}
	return false
}

func attributeValue(r *hdf5.Reader, a *hdf5.Attribute) (value any, err error) {
	var texts []string
	switch a.Type.Class {
	case hdf5.VarString:
		if texts, err = r.Strings(a.Data); err != nil {
			return nil, err
		}
		for i, text := range texts {
			texts[i] = attr.Text([]byte(text)) // a copy, so that the heap can be freed
		}
	case hdf5.FixedString:
		if len(a.Space.Shape) == 0 {
			return attr.Text(a.Data), nil // NetCDF's characters, which may go on after a NUL
		}
		for cell := range slices.Chunk(a.Data, a.Type.Size) {
			cell, _, _ = bytes.Cut(cell, []byte{0})
			texts = append(texts, attr.Text(cell))
		}
	default:
		if a.Type.BigEndian {
			return attr.Numbers(element(a.Type), binary.BigEndian, a.Data), nil
		}
		return attr.Numbers(element(a.Type), binary.LittleEndian, a.Data), nil
	}
	if len(texts) <= 1 {
		return strings.Join(texts, ""), nil
	}
	return texts, nil
}
