package encode

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ravelsql/ravel/internal/base/fault"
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

// link lists with each variable the auxiliary coordinates that lie on its dimensions, and with the file any that are left.
func (h *Header) link() {
	listed := map[*Array]bool{}
	for _, a := range h.Arrays {
		if a.Axis || a.Auxiliary || a.Bounds != nil || a.Companion && len(a.Dims) == 0 {
			continue
		}
		names := h.auxiliaries(func(other *Array) bool {
			within := !slices.ContainsFunc(other.Dims, func(d int) bool { return !slices.Contains(a.Dims, d) })
			listed[other] = listed[other] || within
			return within
		})
		if names != "" && a.Attrs.Get("coordinates") == nil {
			a.set("coordinates", names)
		}
	}
	if names := h.auxiliaries(func(a *Array) bool { return !listed[a] }); names != "" {
		h.Attrs = h.Attrs.With("coordinates", names)
	}
}

func (h *Header) auxiliaries(wanted func(*Array) bool) string {
	var names []string
	for _, a := range h.Arrays {
		if a.Auxiliary && wanted(a) {
			names = append(names, a.Name)
		}
	}
	return strings.Join(names, " ")
}
