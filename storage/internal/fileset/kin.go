package fileset

import (
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
)

// namedTogether returns the pieces with the names that their variables would have in one file.
func namedTogether(pieces []*piece) []*piece {
	families := map[string][]*grid.Kin{}
	for _, p := range pieces {
		for _, v := range p.dataset.Variables {
			if v.Kin == nil {
				continue
			}
			if family := families[v.Kin.Root]; !slices.ContainsFunc(family, func(k *grid.Kin) bool { return slices.Equal(k.Traits, v.Kin.Traits) }) {
				families[v.Kin.Root] = append(family, v.Kin)
			}
		}
	}
	named := slices.Clone(pieces)
	for i, p := range pieces {
		renamed := map[*grid.Variable]*grid.Variable{}
		for _, v := range p.dataset.Variables {
			if v.Kin == nil {
				continue
			}
			if name := v.Kin.NameAmong(families[v.Kin.Root]); p.variables[name] == nil {
				renamed[v] = new(*v)
				renamed[v].Name = name
			}
		}
		if len(renamed) > 0 {
			named[i] = p.with(renamed)
		}
	}
	return named
}

// with returns a copy of the piece in which others stand for some data variables.
func (p *piece) with(others map[*grid.Variable]*grid.Variable) *piece {
	c := *p
	c.variables, c.names, c.main = maps.Clone(p.variables), slices.Clone(p.names), new(*p.main)
	for i, name := range p.names {
		if other := others[p.variables[name]]; other != nil {
			delete(c.variables, name)
			c.names[i], c.variables[other.Name] = other.Name, other
		}
	}
	c.main.Columns = slices.Clone(p.main.Columns)
	for i, v := range c.main.Columns {
		if others[v] != nil {
			c.main.Columns[i] = others[v]
		}
	}
	c.signature = signatureOf(c.main)
	return &c
}
