package grid

import "slices"

// Kin describes a variable whose name depends on the others beside it, as in GRIB, where t is t_surface if there is another t.
type Kin struct {
	Root string
	// Traits are words for what may tell it from others of that root, in a fixed order. An empty one is never spelled.
	Traits []string
}

// NameAmong returns the root, with each trait that differs among the others that share all the traits before it.
func (k *Kin) NameAmong(others []*Kin) string {
	name := k.Root
	for i, trait := range k.Traits {
		differs := func(other *Kin) bool {
			return other.Root == k.Root && slices.Equal(other.Traits[:i], k.Traits[:i]) && other.Traits[i] != trait
		}
		if trait != "" && slices.ContainsFunc(others, differs) {
			name += "_" + trait
		}
	}
	return name
}
