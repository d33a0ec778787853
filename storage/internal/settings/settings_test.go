package settings

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func TestParse(t *testing.T) {
	got, err := Parse(map[string]string{"MASK": "Off", "valid_range": "1", "arrays": "a, b", "region": "eu-west-1"})
	want := Default()
	want.Decoding.Mask, want.Decoding.ValidRange, want.Arrays, want.Source.Region = false, true, []string{"a", "b"}, "eu-west-1"
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}

func TestParseErrors(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"masks", "true", "decode_times"},
		{"mask", "maybe", "true or false"},
		{"arrays", "a,,b", "list of names"},
		{"concat_dim", "", "needs a value"},
	} {
		_, err := Parse(map[string]string{c.name: c.value})
		if !errors.Is(err, fault.ErrQuery) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.name) {
			t.Errorf("%s=%s: got %v, want %q", c.name, c.value, err, c.want)
		}
	}
}
