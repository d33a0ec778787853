package engine

import (
	"database/sql"
	"database/sql/driver"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

type params struct {
	numbered []catalog.Constant
	named    map[string]catalog.Constant
}

func newParams(args []any) (params, error) {
	p := params{named: map[string]catalog.Constant{}}
	for i, arg := range args {
		named, isNamed := arg.(sql.NamedArg)
		if isNamed {
			arg = named.Value
		}
		value, err := constantOf(arg)
		if err != nil {
			return p, fault.New(fault.ErrQuery, "argument %d: %w", i+1, err)
		}
		if isNamed {
			p.named[named.Name] = value
		} else {
			p.numbered = append(p.numbered, value)
		}
	}
	return p, nil
}

func (p params) has(param Param) bool {
	_, named := p.named[param.Name]
	return named || param.Name == "" && param.Number <= len(p.numbered)
}

// surplus warns of the parameters that no statement of some SQL mentions.
func (p params) surplus(sql string) (warnings []string) {
	var unused []string
	for i := range p.numbered {
		unused = append(unused, strconv.Itoa(i+1))
	}
	if unused = append(unused, slices.Sorted(maps.Keys(p.named))...); len(unused) == 0 {
		return nil
	}
	used := map[string]bool{}
	for token := range lex.Tokens(sql) {
		if token.Kind == lex.Param {
			used[strings.TrimLeft(token.Text, "0")] = true
		}
	}
	if unused = slices.DeleteFunc(unused, func(name string) bool { return used[name] }); len(unused) == 0 {
		return nil
	}
	return []string{"the SQL does not use $" + strings.Join(unused, ", $") + ", for which it was given a value"}
}

// constantOf takes a slice as a list, unless it is of bytes or has a value of its own.
func constantOf(arg any) (c catalog.Constant, err error) {
	list := reflect.ValueOf(arg)
	if _, own := arg.(driver.Valuer); own || list.Kind() != reflect.Slice || list.Type().Elem().Kind() == reflect.Uint8 {
		c.Value, err = valueOf(arg)
		return c, err
	}
	c.Items = make([]types.Value, list.Len())
	for i := 0; i < len(c.Items) && err == nil; i++ {
		c.Items[i], err = valueOf(list.Index(i).Interface())
	}
	return c, err
}

func valueOf(arg any) (types.Value, error) {
	switch v := reflect.Indirect(reflect.ValueOf(arg)); {
	case !v.IsValid():
	case v.Type() == reflect.TypeFor[time.Duration]():
		return types.Value{Type: types.Of(types.Duration), Int: time.Duration(v.Int()).Microseconds()}, nil
	case v.CanUint() && v.Uint() > math.MaxInt64:
		return types.Value{Type: types.Of(types.Uint64), Int: int64(v.Uint())}, nil
	}
	plain, err := driver.DefaultParameterConverter.ConvertValue(arg)
	switch plain := plain.(type) {
	case bool:
		return types.BoolValue(plain), nil
	case int64:
		return types.IntValue(plain), nil
	case float64:
		return types.FloatValue(plain), nil
	case string:
		return types.TextValue(plain), nil
	case []byte:
		return types.TextValue(string(plain)), nil
	case time.Time:
		return types.Value{Type: types.Of(types.Timestamp), Int: plain.UnixMicro()}, nil
	default:
		return types.NullOf(types.Of(types.Null)), err
	}
}
