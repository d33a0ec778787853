package engine

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

// onlyReads reports whether a statement changes no name and no file.
func onlyReads(statement ast.Statement) bool {
	switch statement.(type) {
	case *ast.Query, *ast.Explain, *ast.ShowTables, *ast.Describe, *ast.ShowAttributes:
		return true
	default:
		return false
	}
}

// permit refuses a change that the session may not make, or says to skip making what the engine already has.
//
// Nor may a session hide a name of the engine's: the engine's views and macros would quietly mean something else in it.
func (x *execution) permit() (skip bool, err error) {
	if x.rules.ReadOnly && !onlyReads(x.node) {
		return false, fault.New(fault.ErrPermission, "this is read-only: it takes queries, but nothing that creates, changes or drops")
	}
	var name string
	var shared bool
	switch s := x.node.(type) {
	case *ast.CreateView:
		name, shared, skip = s.Name, x.sharesTable(s.Name), s.IfNotExists
	case *ast.CreateTable:
		name, shared, skip = s.Name, x.sharesTable(s.Name), s.IfNotExists
	case *ast.CreateMacro:
		_, isTable := s.Body.(*ast.Query)
		name, shared, skip = s.Name, x.sharesMacro(s.Name, isTable), s.IfNotExists
	case *ast.Insert:
		name, shared = s.Table, x.sharesTable(s.Table)
	case *ast.Drop:
		name, shared = s.Name, x.dropsShared(s)
	}
	if !shared || skip {
		return shared, nil
	}
	return false, fault.New(fault.ErrPermission, "%q is shared by all sessions, and none may change, drop or replace it", name)
}

func (x *execution) dropsShared(s *ast.Drop) bool {
	switch s.Kind {
	case ast.VariableObject: // a session's own hides the engine's, which is a default
		return false
	case ast.MacroObject:
		return x.sharesMacro(s.Name, x.scope.Macros[strings.ToLower(s.Name)] == nil)
	case ast.TableMacroObject:
		return x.sharesMacro(s.Name, true)
	default:
		return x.sharesTable(s.Name)
	}
}

// sharesTable reports whether a name is that of a source, a table or a view that is not the session's own.
func (x *execution) sharesTable(name string) bool {
	all, own := x.scope.Names(), x.own.Names()
	return slices.ContainsFunc(catalog.Match(name, all), func(i int) bool { return !slices.Contains(own, all[i]) })
}

func (x *execution) sharesMacro(name string, isTable bool) bool {
	key := strings.ToLower(name)
	if isTable {
		return x.scope.TableMacros[key] != x.own.TableMacros[key]
	}
	return x.scope.Macros[key] != x.own.Macros[key]
}
