package encode

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
)

// maxNameBytes is the longest name that NetCDF and file systems all take.
const maxNameBytes = 255

// LegalName returns a name that both NetCDF and a folder of a Zarr store can have.
func LegalName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '/' || r == '\\' || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, strings.TrimSpace(name))
	if first, _ := utf8.DecodeRuneInString(name); name == "" || name == "zarr.json" || first < utf8.RuneSelf && first != '_' && !unicode.IsLetter(first) && !unicode.IsDigit(first) {
		name = "_" + name
	}
	return strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], ""))
}

// rename gives every dimension and array a legal name of its own.
func (h *Header) rename(warn func(string)) error {
	var names []string
	claim := func(name *string, legal string) {
		if legal != *name {
			warn(fmt.Sprintf("the column %q is written as %q; name it with AS", *name, legal))
		}
		*name, names = legal, append(names, legal)
	}
	for d := range h.Dims {
		claim(&h.Dims[d].Name, LegalName(h.Dims[d].Name))
	}
	for _, a := range h.Arrays {
		switch {
		case a.Axis:
			a.Name = h.Dims[a.Dims[0]].Name
		case a.Auxiliary: // they are listed with spaces between them
			claim(&a.Name, strings.Join(strings.Fields(LegalName(a.Name)), "_"))
		default:
			claim(&a.Name, LegalName(a.Name))
		}
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fault.New(fault.ErrQuery, "two columns of the result are named %q, and a grid needs distinct names; rename one with AS", name)
		}
	}
	return nil
}

// link lists the auxiliary coordinates, and drops attributes that name variables which the result lacks.
func (h *Header) link() {
	var auxiliary []string
	present := map[string]bool{}
	for _, a := range h.Arrays {
		if present[a.Name] = true; a.Auxiliary {
			auxiliary = append(auxiliary, a.Name)
		}
	}
	listed := len(auxiliary) == 0
	for _, a := range h.Arrays {
		for _, name := range []string{"bounds", "climatology", "grid_mapping", "ancillary_variables", "cell_measures", "formula_terms"} {
			if slices.ContainsFunc(strings.Fields(a.Attrs.Text(name)), func(word string) bool { return !strings.HasSuffix(word, ":") && !present[word] }) {
				a.Attrs = without(a.Attrs, name)
			}
		}
		if len(auxiliary) > 0 && !a.Axis && !a.Auxiliary {
			a.set("coordinates", strings.Join(auxiliary, " "))
			listed = true
		}
	}
	if !listed {
		h.Attrs = append(slices.Clone(h.Attrs), types.Attr{Name: "coordinates", Value: strings.Join(auxiliary, " ")})
	}
}
