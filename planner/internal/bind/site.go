package bind

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// site is where an expression stands, which decides what it may hold and what its names mean.
type site struct {
	*block
	visible *namespace
	clause  string // for messages
	allowed stage
	// aliasesFirst lets an alias hide a column that is not a group key, which could not stand here anyway.
	aliasesFirst bool
	// probing asks only whether an expression is a group key, and must change nothing.
	probing      bool
	constantOnly bool
	// aggregatesOnly, if set, is a filter for every aggregate, as in a column of PIVOT.
	aggregatesOnly ast.Expr
	// inGrids is set while a call is bound in each grid of a set.
	inGrids *gridArgs
}

// boundary is the edge of a subquery, and the columns that it takes from outside.
type boundary struct {
	site site
	used map[*plan.Column]bool
}

func (b *block) in(clause string, allowed stage) site {
	return site{block: b, visible: b.from, clause: clause, allowed: allowed}
}

// aboveGroups is a site that is evaluated after the aggregation, if there is one.
func (b *block) aboveGroups(clause string, allowed stage) site {
	s := b.in(clause, allowed)
	if b.isGrouped() {
		for alias := range b.aliases {
			s.aliasesFirst = s.aliasesFirst || b.from.find(alias) != nil
		}
	}
	return s
}

// inside is the site of a call's arguments.
func (s site) inside(clause string, allowed stage) site {
	s.clause, s.allowed = clause, allowed
	s.aliasesFirst = s.aliasesFirst && allowed&aggregates != 0
	return s
}

func (s site) permit(needed stage, offset int) error {
	switch missing := needed &^ s.allowed; {
	case missing&unnests != 0:
		return invalid(offset, "unnest cannot stand here, in %s; put it in FROM or in a subquery", s.clause)
	case missing&windows != 0:
		return invalid(offset, "a window function cannot stand in %s%s", s.clause, s.instead("QUALIFY"))
	case missing&aggregates != 0:
		return invalid(offset, "an aggregate function cannot stand in %s%s", s.clause, s.instead("HAVING"))
	}
	return nil
}

func (s site) instead(clause string) string {
	if s.clause == "WHERE" || s.clause == "HAVING" {
		return "; use " + clause
	}
	return ""
}

// groupKey returns e, bound with columns before aliases, if that makes it a group key.
func (s site) groupKey(e ast.Expr) plan.Expr {
	s.aliasesFirst, s.probing, s.allowed = false, true, 0
	if bound, err := s.expr(e); err == nil && s.key(bound) != nil {
		return bound
	}
	return nil
}

// name binds a column or an alias, of this block or else of one around it.
func (s site) name(name *ast.Name) (plan.Expr, error) {
	if s.constantOnly {
		return nil, invalid(name.Offset(), "%s must be a constant, but names the column %q", s.clause, strings.Join(name.Parts, "."))
	}
	var crossed []*boundary
	at := s
	for home := s.homes[name]; home != nil && at.block != home && at.outer != nil; at = at.outer.site {
		crossed = append(crossed, at.outer)
	}
	for ; ; at = at.outer.site {
		at.probing = s.probing
		e, err := at.ownName(name)
		if err != nil {
			return nil, err
		}
		if e != nil {
			for _, edge := range crossed {
				maps.Copy(edge.used, setOf(plan.ColumnsOf(e)))
			}
			return e, nil
		}
		if at.outer == nil {
			return nil, noColumn{s.unknown(name)}
		}
		crossed = append(crossed, at.outer)
	}
}

// ownName binds a name in this block alone. It returns nil if there is none.
func (s site) ownName(name *ast.Name) (plan.Expr, error) {
	var aliased *item
	if len(name.Parts) == 1 {
		aliased = s.alias(name.Parts[0])
	}
	found := s.visible.lookup(name)
	switch {
	case aliased != nil && (len(found) == 0 || s.aliasesFirst && s.groupKey(name) == nil):
		return s.useAlias(aliased, name.Offset())
	case len(found) == 0:
		return nil, nil
	case len(found) > 1:
		return nil, s.visible.ambiguous(name, found)
	case s.probing && !found[0].isUsed():
		return nil, nil
	}
	e := found[0].use(name.Offset())
	if column, ok := e.(*plan.Column); ok && s.allowed&aggregates != 0 {
		s.mentions[column] = name.Offset()
	}
	return e, nil
}

// alias returns the last select item so far that has an alias, or nil.
func (b *block) alias(name string) *item {
	found := matching(name, b.aliases[strings.ToLower(name)], func(it *item) string { return it.Column.Name })
	if len(found) == 0 {
		return nil
	}
	return found[len(found)-1]
}

func (s site) useAlias(it *item, offset int) (plan.Expr, error) {
	if err := s.permit(s.stagesOf(it.Expr), offset); err != nil {
		return nil, err
	}
	if !s.needsOf(it.Expr).subquery || s.allowed&aggregates != 0 {
		return it.Expr, nil
	}
	// A subquery is joined at one place, and the item's may have to be above the aggregation.
	return s.value(it.syntax)
}

// noColumn is the error of a name that nothing has. It matches errNoColumn.
type noColumn struct{ error }

var errNoColumn = errors.New("no such column")

func (e noColumn) Is(target error) bool { return target == errNoColumn }
func (e noColumn) Unwrap() error        { return e.error }

// unknown explains a name that nothing has.
func (s site) unknown(name *ast.Name) error {
	qualifier, column := split(name)
	var candidates, tables []string
	qualified := false
	for at := s; ; at = at.outer.site {
		tables = append(tables, at.visible.tableNames()...)
		sources := at.visible.tables
		if len(qualifier) > 0 {
			sources = at.visible.qualified(qualifier)
		}
		for _, t := range sources {
			if scan, ok := t.relation.(*gridScan); ok && scan.elsewhere(column) != "" {
				return invalid(name.Offset(), "%s has no column %q; it is in %s", scan.node.Name, column, scan.elsewhere(column))
			}
			qualified, candidates = true, append(candidates, t.names()...)
		}
		for _, it := range at.items {
			if it != nil && len(qualifier) == 0 && (at.visible.tables == nil || at.alias(it.Column.Name) != nil) {
				candidates = append(candidates, it.Column.Name)
			}
		}
		if at.outer == nil {
			break
		}
	}
	if len(qualifier) > 0 && !qualified {
		return unknownTable(name.Offset(), qualifier, tables)
	}
	if len(qualifier) == 0 && slices.ContainsFunc(s.syntax.Items, func(it ast.Item) bool { return it.Alias == column }) {
		return invalid(name.Offset(), "column %q does not exist, and the alias cannot be used before it is defined", column)
	}
	return invalid(name.Offset(), "column %q does not exist%s", strings.Join(name.Parts, "."), suggest.HintOrList(column, "columns", candidates))
}
