package engine

import (
	"strings"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner"
)

// kindOf says what has a name, for a source, a table or a view.
func kindOf(names catalog.Namespace, name string) ast.Object {
	switch {
	case names.Views[name] != nil:
		return ast.ViewObject
	case names.Kept[name] != nil:
		return ast.TableObject
	default:
		return "source"
	}
}

// vacate makes room for a view or a table, or says to skip making it. A table's name is taken in any letter case.
func vacate(names catalog.Namespace, c ast.Creation, kind ast.Object) (skip bool, err error) {
	all := names.Names()
	found := catalog.Match(c.Name, all)
	if len(found) == 0 {
		return false, nil
	}
	switch name := all[found[0]]; {
	case name != c.Name && kind == ast.ViewObject && names.Kept[name] == nil:
	case c.IfNotExists:
		return true, nil
	case kindOf(names, name) != kind:
		return false, fault.New(fault.ErrQuery, "%q is already the name of a %s", name, kindOf(names, name))
	case !c.Replace:
		return false, exists(kind, name)
	default:
		forget(names, name)
	}
	return false, nil
}

func exists(kind ast.Object, name string) error {
	return fault.New(fault.ErrQuery, "%s %q already exists; use CREATE OR REPLACE %s", kind, name, strings.ToUpper(string(kind)))
}

func drop(names catalog.Namespace, s *ast.Drop) error {
	key, all := strings.ToLower(s.Name), names.Names()
	switch found := catalog.Match(s.Name, all); {
	case s.Kind == ast.VariableObject:
		delete(names.Variables, key)
	case s.Kind == ast.MacroObject && names.Macros[key] != nil:
		delete(names.Macros, key)
	case (s.Kind == ast.MacroObject || s.Kind == ast.TableMacroObject) && names.TableMacros[key] != nil:
		delete(names.TableMacros, key)
	case len(found) == 1 && kindOf(names, all[found[0]]) == s.Kind:
		forget(names, all[found[0]])
	case len(found) == 1 && s.Kind == ast.TableObject:
		return fault.New(fault.ErrQuery, "%q is a %s, not a table that CREATE TABLE made", s.Name, kindOf(names, all[found[0]]))
	case s.IfExists:
	case len(found) == 0 && (s.Kind == ast.TableObject || s.Kind == ast.ViewObject):
		return fault.New(fault.ErrUnknownTable, "%s %q does not exist", s.Kind, s.Name)
	default:
		return fault.New(fault.ErrQuery, "%s %q does not exist", s.Kind, s.Name)
	}
	return nil
}

// addMacro keeps a macro. Its body can name the columns of whatever uses it, so only a use can check it.
func addMacro(names catalog.Namespace, s *ast.CreateMacro, sql string) error {
	macros, key := names.Macros, strings.ToLower(s.Name)
	if _, isTable := s.Body.(*ast.Query); isTable {
		macros = names.TableMacros
	}
	switch taken := macros[key] != nil; {
	case taken && s.IfNotExists:
	case taken && !s.Replace:
		return exists(ast.MacroObject, s.Name)
	default:
		macros[key] = &catalog.Macro{CreateMacro: s, SQL: sql}
	}
	return nil
}

func (x *execution) planSetVariable(s *ast.SetVariable) (action, error) {
	root, isList, err := planner.Value(x.planning, x.state, s.Value, &x.scope)
	return action{rows: &plan.Values{}, effect: func() error {
		tiles, err := exec.Collect(x.ctx, root, x.state)
		if err != nil {
			return err
		}
		value := catalog.Constant{Items: vec.FirstColumn(tiles)}
		if !isList {
			value = catalog.Constant{Value: value.Items[0]}
		}
		return x.commit(func(names catalog.Namespace) error {
			names.Variables[strings.ToLower(s.Name)] = value
			return nil
		})
	}}, err
}
