package main

import (
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
)

// engineOnly is the packages that export functions for the engine's own use.
var engineOnly = []string{"exec", "planner", "storage", "storage/zarr", "storage/netcdf"}

func checkAPI(oldDir, newDir string) error {
	old, err := importable(oldDir)
	if err != nil {
		return err
	}
	current, err := importable(newDir)
	if err != nil {
		return err
	}
	if broken := incompatible(old, current); len(broken) > 0 {
		return fmt.Errorf("the released API is broken:\n\t%s", strings.Join(broken, "\n\t"))
	}
	return nil
}

// importable returns the packages that another module can import, by their paths within their own.
func importable(dir string) (map[string]*types.Package, error) {
	loaded, err := load(dir, "")
	found := map[string]*types.Package{}
	for _, p := range loaded {
		if p.Name != "main" && !isInternal(p.Types) && p.Types.Scope().Len() > 0 {
			found[strings.TrimPrefix(p.PkgPath, p.Module.Path+"/")] = p.Types
		}
	}
	return found, err
}

func isInternal(p *types.Package) bool {
	return p != nil && strings.Contains(p.Path()+"/", "/internal/")
}

func incompatible(old, current map[string]*types.Package) (broken []string) {
	for _, path := range slices.Sorted(maps.Keys(old)) {
		now := current[path]
		if now == nil {
			now = types.NewPackage(old[path].Path(), old[path].Name())
		}
		for _, change := range apidiff.Changes(old[path], now).Changes {
			name, _, _ := strings.Cut(change.Message, ":")
			switch {
			case change.Compatible, isMove(change.Message):
			case slices.Contains(engineOnly, path) && needsInternals(old[path].Scope().Lookup(name)):
				fmt.Printf("%s.%s has changed, but no other module can call it\n", path, name)
			default:
				broken = append(broken, path+": "+change.Message)
			}
		}
	}
	return broken
}

var internalFolders = regexp.MustCompile(`/internal/(\w+/)*`)

// isMove reports whether a change is only to where an internal package is, which no other module can spell.
func isMove(message string) bool {
	_, both, _ := strings.Cut(internalFolders.ReplaceAllString(message, "/internal/"), ": changed from ")
	from, to, found := strings.Cut(both, " to ")
	return found && from == to && internalFolders.MatchString(message)
}

// needsInternals reports whether an object is a function with an argument that no other module can make.
func needsInternals(object types.Object) bool {
	function, ok := object.(*types.Func)
	if !ok {
		return false
	}
	for parameter := range function.Signature().Params().Variables() {
		if isHidden(parameter.Type()) {
			return true
		}
	}
	return false
}

func isHidden(t types.Type) bool {
	switch t := t.(type) {
	case *types.Named:
		_, takesConstants := t.Underlying().(*types.Basic)
		return isInternal(t.Obj().Pkg()) && !takesConstants
	case interface{ Elem() types.Type }:
		return isHidden(t.Elem())
	default:
		return false
	}
}
