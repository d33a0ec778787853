// Command tools holds the checks of .ci/run that need only types. They read the source,
// since compiling it once more for each system or commit would take minutes.
//
//	tools api OLD NEW        the module in the folder NEW keeps the exported API of that in OLD
//	tools types DIR TARGET…  the module is free of type errors for each GOOS/GOARCH[/tags]
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	err := errors.New("usage: tools api OLD NEW, or tools types DIR GOOS/GOARCH[/tags]…")
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "api":
		err = checkAPI(args[1], args[2])
	case len(args) >= 3 && args[0] == "types":
		err = checkTypes(args[1], args[2:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func checkTypes(dir string, targets []string) error {
	for _, target := range targets {
		system, rest, _ := strings.Cut(target, "/")
		processor, tags, _ := strings.Cut(rest, "/")
		if _, err := load(dir, tags, "GOOS="+system, "GOARCH="+processor); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	return nil
}

// load checks the types of a module's packages, and of all that they import.
func load(dir, tags string, env ...string) ([]*packages.Package, error) {
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedModule | packages.NeedImports | packages.NeedDeps | packages.NeedSyntax | packages.NeedTypes,
		Dir:  dir, Env: append(os.Environ(), env...), BuildFlags: []string{"-tags=" + tags},
	}, "./...")
	switch {
	case err != nil:
		return nil, err
	case len(loaded) == 0:
		return nil, fmt.Errorf("%s has no packages", dir)
	case packages.PrintErrors(loaded) > 0:
		return nil, fmt.Errorf("%s does not compile", dir)
	}
	return loaded, nil
}
