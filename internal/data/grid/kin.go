package grid

// Kin describes a variable whose name depends on the others beside it, as in GRIB, where t is t_surface if there is another t.
type Kin struct {
	Root string
	// Traits may tell it from others of that root. All have as many, in the same order.
	Traits []Trait
}

// Trait is a word for a name. It is needed if two variables have different words for the same place.
type Trait struct{ Word, Place string }

// NamesOf returns each one's root, followed by its word for each trait that is needed among those that the traits before leave together.
func NamesOf(all []*Kin) []string {
	type family struct{ name, place string }
	names := make([]string, len(all))
	for i, k := range all {
		names[i] = k.Root
	}
	for t := 0; len(all) > 0 && t < len(all[0].Traits); t++ {
		words, needed := map[family]string{}, map[string]bool{}
		for i, k := range all {
			key := family{names[i], k.Traits[t].Place}
			if word, known := words[key]; known && word != k.Traits[t].Word {
				needed[names[i]] = true
			}
			words[key] = k.Traits[t].Word
		}
		for i, k := range all {
			if word := k.Traits[t].Word; word != "" && needed[names[i]] {
				names[i] += "_" + word
			}
		}
	}
	return names
}
