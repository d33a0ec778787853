package zarr

import (
	"strings"

	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// NCZarr is version 2 as netCDF-C writes it. Its keys have moved from the metadata
// to the attributes over the years, and have changed case and names.

const nczarrPrefix = "_nczarr_"

func isNCZarrKey(key string) bool {
	return len(key) > len(nczarrPrefix) && strings.EqualFold(key[:len(nczarrPrefix)], nczarrPrefix)
}

// nczarrSection returns the "array" or "group" section of a node.
func nczarrSection(n *node, name string) jsondoc.Value {
	for _, doc := range [...]jsondoc.Value{n.attrs, n.meta} {
		for key, value := range doc.Members() {
			if isNCZarrKey(key) && strings.EqualFold(key[len(nczarrPrefix):], name) {
				return value
			}
		}
	}
	return jsondoc.Value{}
}

// nczarrDims returns the last part of each reference such as "/group/time".
func nczarrDims(section jsondoc.Value) []string {
	dims := append(texts(section.Get("dimension_references")), texts(section.Get("dimrefs"))...)
	for i, reference := range dims {
		dims[i] = reference[strings.LastIndexByte(reference, '/')+1:]
	}
	return dims
}

// isNCZarrScalar reports whether an array of one cell stands for a scalar.
func isNCZarrScalar(section jsondoc.Value, shape []int) bool {
	flag, _ := section.Get("scalar").Int()
	return len(shape) == 1 && shape[0] == 1 && (flag == 1 || section.Get("storage").Text() == "scalar")
}

// nczarrMembers returns the names that a group lists.
func nczarrMembers(group *node) (names []string) {
	section := nczarrSection(group, "group")
	for _, key := range []string{"arrays", "vars", "groups"} {
		names = append(names, texts(section.Get(key))...)
	}
	return names
}
