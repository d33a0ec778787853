package ast

import "reflect"

// Rewrite returns a tree with some of its expressions replaced, those in subqueries too. Where replace returns
// nil, it goes on to what is inside the expression. The tree stays as it is, and shares what has not changed.
func Rewrite[T Node](tree T, replace func(Expr) Expr) T {
	result, _ := rewrite(reflect.ValueOf(&tree).Elem(), replace)
	return result.Interface().(T)
}

// rewrite works by reflection, so that no kind of node can be forgotten.
func rewrite(v reflect.Value, replace func(Expr) Expr) (_ reflect.Value, changed bool) {
	switch v.Kind() {
	case reflect.Interface:
		if v.IsNil() {
			return v, false
		}
		if e, ok := v.Interface().(Expr); ok {
			if other := replace(e); other != nil {
				return reflect.ValueOf(other), other != e
			}
		}
		return rewrite(v.Elem(), replace)
	case reflect.Pointer:
		if v.IsNil() || v.Type().Elem().PkgPath() != reflect.TypeFor[Pos]().PkgPath() {
			return v, false
		}
		if target, changed := rewrite(v.Elem(), replace); changed {
			return target.Addr(), true
		}
	case reflect.Struct:
		return rewriteParts(v, v.NumField(), reflect.Value.Field, replace)
	case reflect.Slice:
		return rewriteParts(v, v.Len(), reflect.Value.Index, replace)
	}
	return v, false
}

// rewriteParts copies a struct or a slice once a part of it changes.
func rewriteParts(v reflect.Value, n int, part func(reflect.Value, int) reflect.Value, replace func(Expr) Expr) (_ reflect.Value, copied bool) {
	for i := range n {
		next, changed := rewrite(part(v, i), replace)
		if !changed {
			continue
		}
		if !copied {
			v, copied = shallowCopy(v), true
		}
		part(v, i).Set(next)
	}
	return v, copied
}

func shallowCopy(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Slice {
		return reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v)
	}
	clone := reflect.New(v.Type()).Elem()
	clone.Set(v)
	return clone
}

// SelectAll returns SELECT * FROM table.
func SelectAll(table Table) *Query {
	pos := Pos(table.Offset())
	return &Query{Pos: pos, Body: &Select{Pos: pos, Items: []Item{{Expr: &Star{Pos: pos}, Text: "*"}}, From: table}}
}
