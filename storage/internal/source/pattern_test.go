package source

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func TestAlternatives(t *testing.T) {
	for pattern, want := range map[string]string{"{a,b}_{m}.{x,}": "a_{m}.x a_{m}. b_{m}.x b_{m}.", "a,{b": "a,{b", "{a_{m},b}": "a_{m} b"} {
		if got, err := alternatives(pattern); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, %v", pattern, got, err)
		}
	}
	if _, err := alternatives(strings.Repeat("{a,b,c,d}", 9)); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func FuzzFields(f *testing.F) {
	f.Add("d/**/tas_{model}_[!x]*_{run}.nc", "a/tas_é_y_1.nc")
	f.Add("é{a}/{a}", "éx/x")
	f.Fuzz(func(t *testing.T, pattern, key string) {
		matches, _ := capture(pattern, []Location{{key: key}})
		for _, match := range matches {
			for _, field := range match.Fields {
				if field.Text == "" || !strings.Contains(key, field.Text) || strings.Contains(field.Text, "/") {
					t.Errorf("%s takes %q from %s", pattern, field.Text, key)
				}
			}
		}
	})
}
