package parser

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// show prints a tree for comparison: operators and plain calls as (name arguments),
// and other nodes as Type{Field:value}, without positions, item texts and zero fields.
func show(node any) string {
	switch n := node.(type) {
	case *ast.Name:
		return strings.Join(n.Parts, ".")
	case *ast.Literal:
		return [...]string{"null", n.Text, n.Text, "'" + n.Text + "'"}[n.Kind]
	case *ast.Call:
		if reflect.DeepEqual(n, &ast.Call{Pos: n.Pos, Name: n.Name, Args: n.Args}) {
			return form(n.Name, n.Args...)
		}
	case *ast.Logic:
		return form(map[bool]string{false: "and", true: "or"}[n.Or], n.Args...)
	case *ast.Between:
		return form("between", n.Expr, n.Low, n.High)
	case *ast.In:
		if n.Query == nil {
			return form("in "+show(n.Expr), n.List...)
		}
	case *ast.Cast:
		return form(map[bool]string{false: "cast ", true: "try "}[n.Try]+types.Of(n.To.Kind).String(), n.Expr)
	case ast.Item:
		return strings.TrimSuffix(show(n.Expr)+" as "+n.Alias, " as ")
	case *ast.Query:
		if !hasClauses(n) {
			return show(n.Body)
		}
	case *ast.TableName:
		if n.Source == "" && n.Alias.Name == "" {
			return strings.Join(n.Parts, ".")
		}
	}
	return showValue(reflect.Indirect(reflect.ValueOf(node)))
}

func form(name string, arguments ...ast.Expr) string {
	words := []string{name}
	for _, argument := range arguments {
		words = append(words, show(argument))
	}
	return "(" + strings.Join(words, " ") + ")"
}

func showValue(value reflect.Value) string {
	var parts []string
	switch value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			parts = append(parts, show(value.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Struct:
		for i := range value.NumField() {
			switch name, field := value.Type().Field(i).Name, value.Field(i); {
			case name == "Pos" || field.IsZero():
			case field.Kind() == reflect.Bool:
				parts = append(parts, name)
			default:
				parts = append(parts, name+":"+show(field.Interface()))
			}
		}
		return value.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	default:
		return fmt.Sprint(value.Interface())
	}
}
