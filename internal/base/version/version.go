// Package version says which Ravel this is.
package version

import "runtime/debug"

const module = "github.com/ravelsql/ravel"

// String returns the module's version, which go build takes from go.mod, the tag or the commit.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
