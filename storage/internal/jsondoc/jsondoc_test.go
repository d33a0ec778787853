package jsondoc

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func TestPythonNumbers(t *testing.T) {
	doc, err := Parse("\uFEFF" + `{"b": NaN, "a": [Infinity, -Infinity, 9007199254740993]}`)
	if err != nil {
		t.Fatal(err)
	}
	if nan, ok := doc.Get("b").Float(); !ok || !math.IsNaN(nan) {
		t.Errorf("NaN is %v", nan)
	}
	if got, want := doc.Get("a").Any(), []any{math.Inf(1), math.Inf(-1), int64(9007199254740993)}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInvalidDocuments(t *testing.T) {
	for _, text := range []string{"", "{", "[1,]", "[1 2]", `{"a" 1}`, `{1: 2}`, `"a`, `"\x"`, "1e", "-", "nul", "{} {}"} {
		if _, err := Parse(text); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if _, err := Parse(strings.Repeat("[", 1<<20)); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("deep nesting: got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, true, null, {}], "b\n": "\ud83d\ude00", "a": [[], "x"]}`)
	f.Add(`[NaN, -Infinity]`)
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Parse(text)
		ours := doc.Any()
		var want, got any
		if errors.Is(err, fault.ErrLimit) || !utf8.ValidString(text) || json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		// The round trip makes floats of the integers.
		again, _ := json.Marshal(ours)
		if err != nil || json.Unmarshal(again, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v; encoding/json gives %v", got, err, want)
		}
	})
}
