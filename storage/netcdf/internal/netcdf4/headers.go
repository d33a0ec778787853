package netcdf4

import (
	"slices"

	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// Headers holds the variables that some file of a set has, by address. One program
// wrote the files, as a rule, so the others have most of them too, byte for byte.
type Headers = cache.Space[hdf5.Address, *header]

// NewHeaders returns an empty Headers.
func NewHeaders(owner *cache.Owner) *Headers {
	const room = 8 << 20
	return cache.NewSpace[hdf5.Address, *header](owner, cache.Room{Bytes: room})
}

// header is an object, decoded: a group, a committed type, or else a variable. It does not change.
type header struct {
	isGroup    bool
	dataset    *hdf5.Dataset
	attributes *attributes
	evidence   *hdf5.Evidence
}

// header returns the object at an address, and decodes it unless another file has the same.
func (t *tree) header(address hdf5.Address) (header, error) {
	if t.headers == nil {
		return t.decode(address)
	}
	if known, found := t.headers.Peek(address); found {
		if own := t.reader.Adopt(known.dataset, known.evidence); own != nil {
			return header{dataset: own, attributes: known.attributes}, nil
		}
		return t.decode(address)
	}
	return t.decodeForAll(address)
}

func (t *tree) decodeForAll(address hdf5.Address) (first header, err error) {
	evidence := t.reader.Witness(func() { first, err = t.decode(address) })
	if err == nil && evidence != nil && first.dataset != nil && first.dataset.Err == nil { // an error names its file
		first.evidence = evidence
		t.headers.Put(address, &first, 2*evidence.Bytes())
	}
	return first, err
}

func (t *tree) decode(address hdf5.Address) (h header, err error) {
	object, err := t.reader.Object(address)
	if err != nil || object.IsGroup() || object.IsType() {
		return header{isGroup: err == nil && object.IsGroup()}, err
	}
	if h.dataset, err = t.reader.Dataset(object); err != nil {
		return h, err
	}
	if h.attributes, err = readAttributes(t.reader, object); err != nil {
		return h, err
	}
	h.attributes.visible = slices.Clip(h.attributes.visible)
	switch {
	case h.dataset.Err == nil:
		h.dataset.Err = h.attributes.damage // the lost attribute may be one that says what the cells mean
	case !aboutTheFile(h.dataset.Err):
		return h, h.dataset.Err
	}
	return h, nil
}
