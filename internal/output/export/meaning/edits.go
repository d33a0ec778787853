package meaning

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

// Edits are the attributes that a user sets, by "variable.name" or, for the whole result, by "name" or ".name".
// A value is text, a number or a slice of either. Nil or "" removes the attribute.
type Edits map[string]any

// numeric is the attributes that CF says are numbers. Any other text stays text, as the units "1" must.
var numeric = []string{
	"valid_min", "valid_max", "valid_range", "actual_range", "flag_values", "flag_masks", "missing_value", "_FillValue", "scale_factor", "add_offset",
}

// ofTimes is the attributes that say how a time is stored, which is the writer's to decide.
var ofTimes = append([]string{"units", "calendar"}, numeric...)

func (e Edits) apply(g *Grid) error {
	for _, key := range slices.Sorted(maps.Keys(e)) {
		v, name, err := target(g, key)
		if err != nil {
			return err
		}
		attrs := &g.Attrs
		if v != nil {
			attrs = &v.Attrs
		}
		value, err := attrValue(key, e[key], slices.Contains(numeric, name), attrs.Numbers(name) != nil)
		switch {
		case err != nil:
			return err
		case value == nil:
			*attrs = attrs.Without(name)
		case v != nil && (v.Type.IsInstant() || v.Type.Kind == types.Duration) && slices.Contains(ofTimes, name):
			return fault.New(fault.ErrQuery, "the attribute %s cannot be set: it follows from how times are stored", key)
		default:
			*attrs = attrs.With(name, value)
		}
	}
	return nil
}

// target returns the variable that a key names, or nil for the whole result, and the attribute.
func target(g *Grid, key string) (v *Variable, name string, err error) {
	names := make([]string, len(g.Variables))
	for i, v := range g.Variables {
		names[i] = v.Name
	}
	owner, name, dotted := strings.Cut(key, ".")
	for dot := len(key); dot > 0 && v == nil; dot = strings.LastIndexByte(key[:dot], '.') {
		if found := catalog.Match(key[:dot], names); dot < len(key) && len(found) == 1 {
			v, name = g.Variables[found[0]], key[dot+1:]
		}
	}
	if !dotted {
		owner, name = "", key
	}
	switch {
	case v == nil && owner != "":
		err = fault.New(fault.ErrQuery, "the attribute %s is for %q, which is not a variable of the result%s", key, owner, suggest.HintOrList(owner, "variables", names))
	case name == "":
		err = fault.New(fault.ErrQuery, "the attribute %q has no name", key)
	case name[0] == '_' && (name != "_FillValue" || v == nil):
		err = fault.New(fault.ErrQuery, "the attribute %s cannot be set: names that begin with _ belong to the format", key)
	}
	return v, name, err
}

// attrValue returns a value as types.Attr holds it. Text is read as numbers where it must be, or may be.
func attrValue(key string, given any, must, may bool) (any, error) {
	switch value := reflect.ValueOf(given); {
	case given == nil || given == "":
		return nil, nil
	case value.Kind() == reflect.String:
		if numbers := parseNumbers(value.String()); numbers != nil && (must || may) {
			return numbers, nil
		} else if must {
			return nil, fault.New(fault.ErrQuery, "the attribute %s takes numbers, not %q", key, given)
		}
		return value.String(), nil
	case value.CanInt() || value.CanUint() || value.CanFloat():
		return reflect.Append(reflect.Zero(reflect.SliceOf(value.Type())), value).Interface(), nil
	default:
		return given, nil
	}
}

// parseNumbers returns the integers or else the floats in a list, or nil.
func parseNumbers(text string) any {
	var integers []int64
	var floats []float64
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		float, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return nil
		}
		if integer, err := strconv.ParseInt(word, 10, 64); err == nil {
			integers = append(integers, integer)
		}
		floats = append(floats, float)
	}
	switch len(floats) {
	case 0:
		return nil
	case len(integers):
		return integers
	default:
		return floats
	}
}
