package fileset

import (
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
)

// namedTogether returns the pieces with the names that their variables would have in one file.
func namedTogether(pieces []*piece) []*piece {
	var kin []*grid.Kin
	for _, p := range pieces {
		for _, v := range p.dataset.Variables {
			if v.Kin != nil {
				kin = append(kin, v.Kin)
			}
		}
	}
	if len(kin) == 0 {
		return pieces
	}
	names, named := grid.NamesOf(kin), slices.Clone(pieces)
	for i, p := range pieces {
		renamed := map[*grid.Variable]*grid.Variable{}
		for _, v := range p.dataset.Variables {
			if v.Kin == nil {
				continue
			}
			if p.variables[names[0]] == nil {
				renamed[v] = new(*v)
				renamed[v].Name = names[0]
			}
			names = names[1:]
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
