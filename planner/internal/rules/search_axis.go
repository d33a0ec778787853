package rules

import (
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// searchAxis turns an ASOF join against an axis into a plain join on the coordinate that a search of the
// axis finds, which can then prune or look up. The other conditions must leave one cell at that coordinate.
func searchAxis(p *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Closest == nil {
		return n
	}
	scan, ok := join.Right.(*plan.Scan)
	equal, rest := equalities(plan.Conjuncts(join.Cond), join.Right)
	if !ok || rest != nil {
		return n
	}
	hull, filled := scan.Selection.Hull(scan.Bounds())
	searched, onAxis := singleAxis(scan, join.Closest.Right)
	if !filled || !onAxis {
		return n
	}
	byAxis := map[int][]plan.Expr{searched: {join.Closest.Right}}
	for _, key := range equal {
		axis, onAxis := singleAxis(scan, key.Right)
		if !onAxis || axis == searched {
			return n
		}
		byAxis[axis] = append(byAxis[axis], key.Right)
	}
	var coordinates *vec.Vector
	for axis, positions := range hull {
		if byAxis[axis] == nil && positions.Len() == 1 {
			continue
		}
		values := p.uniqueAlong(scan, byAxis[axis], axis, positions)
		if values == nil {
			return n
		}
		if axis == searched {
			coordinates = values[0].Clone()
		}
	}
	found, err := function.Call("=", join.Closest.Right, searchOf(coordinates, join.Closest))
	if err != nil {
		return n
	}
	plain := &plan.Join{Kind: plan.Left, Left: join.Left, Right: scan, Cond: plan.And(append(plan.Conjuncts(join.Cond), found)...)}
	if join.Closest.Required {
		plain.Kind = plan.Inner
	}
	return plain
}

// uniqueAlong returns the values of some expressions at positions of an axis, or nil if those do not tell the positions apart.
func (p *pass) uniqueAlong(scan *plan.Scan, exprs []plan.Expr, axis int, positions grid.Ranges) []*vec.Vector {
	if exprs == nil || !axes.Listable(p.state.Memory, positions.Len()) {
		return nil
	}
	values, err := axes.Along(p.ctx, p.state.Session, scan, exprs, axis, positions)
	if err != nil {
		p.failUnlessValue(err)
		return nil
	}
	var keyTypes []types.Type
	for _, v := range values {
		keyTypes = append(keyTypes, v.Type)
	}
	table := keys.NewTable(keyTypes)
	if table.Insert(values, positions.Len(), make([]int32, positions.Len())); table.Len() < positions.Len() {
		return nil
	}
	return values
}

// searchOf returns the closest of the coordinates, or NULL if none is on the right side of the target.
func searchOf(coordinates *vec.Vector, closest *plan.Closest) plan.Expr {
	ladder, rows := keys.NewLadder(coordinates, closest.Operator), grid.AppendPositions[int32](nil, grid.Ranges{{Hi: coordinates.Len()}})
	ladder.Sort(rows)
	search := func(out *vec.Vector, args []*vec.Vector) error {
		found, dims := make([]int32, out.Len()), out.Dims
		for i := range found {
			found[i] = -1
			if at := ladder.Search(rows, args[0], i); at < len(rows) {
				found[i] = rows[at]
			}
		}
		out.Gather(coordinates, found)
		out.Dims = dims
		return nil
	}
	name := map[string]string{">=": "last up to", ">": "last before", "<=": "first from", "<": "first after"}[closest.Operator]
	return &plan.Call{Name: name, Type: coordinates.Type, Args: []plan.Expr{closest.Left}, Kernel: search, Table: coordinates, Strict: true, Total: true}
}
