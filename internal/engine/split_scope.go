package engine

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/engine/task"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/parser"
	"github.com/ravelsql/ravel/storage"
)

// planForTasks plans a query, and writes down all that another process needs to plan it alike.
func (x *execution) planForTasks(query *ast.Query) (*task.Spec, plan.Node, error) {
	spec := task.NewSpec()
	spec.SQL, spec.Now = x.sql, x.scope.Now.UnixMicro()
	for _, value := range x.scope.Params {
		spec.Params = append(spec.Params, task.ParamFor(value))
	}
	for name, value := range x.scope.NamedParams {
		spec.Named[name] = task.ParamFor(value)
	}
	x.scope.Splitting = true
	x.scope.UsedVariable = func(name string) { spec.Variables[name] = task.ParamFor(x.scope.Variables[name]) }
	x.scope.UsedMacro = func(macro *catalog.Macro) {
		if !slices.Contains(spec.Macros, macro.SQL) {
			spec.Macros = append(spec.Macros, macro.SQL)
		}
	}
	used := map[string]*grid.Dataset{}
	x.scope.Used = func(entry catalog.Entry) {
		if entry.View != nil {
			spec.Views[entry.Name] = entry.View.SQL
		} else {
			spec.Sources[entry.Name], used[entry.Name] = entry.Dataset.Recipe, entry.Dataset
		}
	}
	x.scope.Open = func(ctx context.Context, sources []string, options []ast.Option) (*grid.Dataset, error) {
		for _, source := range sources {
			recipe := newRecipe(source, settingsOf(options), nil)
			spec.Dir = cmp.Or(recipe.Dir, spec.Dir)
			if err := checkSecrets(recipe); err != nil {
				return nil, err
			}
		}
		dataset, err := x.open(ctx, sources, options)
		if err != nil {
			return nil, err
		}
		used[quotedKey(sources, settingsOf(options))] = dataset
		return dataset, nil
	}
	root, err := x.planWhole(query)
	if err != nil {
		return nil, nil, err
	}
	for name, recipe := range spec.Sources {
		if x.scope.Kept[name] != nil {
			return nil, nil, fault.New(fault.ErrUnsupported, "the query cannot be split into tasks: only this engine has the table %s; make it a view, or COPY it to a store", name)
		}
		if err := checkSecrets(recipe); err != nil {
			return nil, nil, err
		}
	}
	return spec, root, cmp.Or(pin(spec, used), checkFilenames(root))
}

// planAgain plans a query with the names and the values of the process that split it.
func (x *execution) planAgain(spec *task.Spec, query *ast.Query) (plan.Node, error) {
	registered := x.scope.Datasets
	x.scope.Namespace = catalog.Namespace{Functions: x.scope.Functions}.Clone()
	for name, recipe := range spec.Sources {
		dataset, err := x.pinnedSource(name, recipe, registered[name], spec.Snapshots[name])
		if err != nil {
			return nil, err
		}
		x.scope.Datasets[name] = dataset
	}
	for _, sql := range slices.AppendSeq(slices.Clone(spec.Macros), maps.Values(spec.Views)) {
		statements, err := parser.Statements(sql)
		if err != nil {
			return nil, err
		}
		for _, statement := range statements {
			switch s := statement.(type) {
			case *ast.CreateView:
				x.scope.Views[s.Name] = &catalog.View{Columns: s.Columns, Query: s.Query}
			case *ast.CreateMacro:
				_ = addMacro(x.scope.Namespace, s, sql) // no two have one name
			}
		}
	}
	x.scope.Now, x.scope.NamedParams = time.UnixMicro(spec.Now), map[string]catalog.Constant{}
	for _, param := range spec.Params {
		x.scope.Params = append(x.scope.Params, param.Constant())
	}
	for name, param := range spec.Variables {
		x.scope.Variables[name] = param.Constant()
	}
	for name, param := range spec.Named {
		x.scope.NamedParams[name] = param.Constant()
	}
	x.scope.Open = func(ctx context.Context, sources []string, options []ast.Option) (*grid.Dataset, error) {
		full := make([]string, len(sources))
		for i, source := range sources {
			full[i] = anchored(source, spec.Dir)
		}
		return x.open(ctx, full, pinnedOptions(options, spec.Snapshots[quotedKey(sources, settingsOf(options))]))
	}
	return x.planWhole(query)
}

// sourceOfTask returns the engine's own dataset of that name if it is the one meant, and otherwise opens it.
func (x *execution) sourceOfTask(name string, recipe *grid.Recipe, own *grid.Dataset) (*grid.Dataset, error) {
	switch {
	case own != nil && reflect.DeepEqual(own.Recipe, recipe):
		return own, nil
	case recipe == nil:
		return nil, fault.New(fault.ErrNotFound, "%s is in the memory of the program that split the query; register it in the same way where the tasks run", name)
	case !x.options.AllowPaths:
		return nil, fault.New(fault.ErrPermission, "a task may not name paths here: register %s as %s, or set Options.AllowPaths", storage.Redact(recipe.Location), name)
	}
	return x.reopen(recipe)
}

func (x *execution) reopen(recipe *grid.Recipe) (*grid.Dataset, error) {
	request := storage.Request{Location: anchored(recipe.Location, recipe.Dir), Settings: recipe.Settings}
	live := x.opener.Follow(request, func(dataset *grid.Dataset) error { return renameTables(dataset, recipe.Renames) })
	defer live.Close()
	return x.latest(x.ctx, &grid.Dataset{Source: storage.Redact(recipe.Location), Live: live})
}

func (x *execution) otherMetadata() error {
	var sources []string
	for _, use := range x.uses {
		sources = append(sources, use.Dataset().Source)
	}
	for _, dataset := range x.scope.Datasets {
		sources = append(sources, dataset.Source)
	}
	slices.Sort(sources)
	return fault.New(fault.ErrIO, "this task sees other metadata or axes in %s than the query was split for; if the data has changed, run the query again",
		strings.Join(slices.Compact(sources), " or "))
}

// newRecipe notes how a source is being opened. Empty maps are nil, as they are after JSON.
func newRecipe(location string, settings, renames map[string]string) *grid.Recipe {
	recipe := &grid.Recipe{Location: location}
	if len(settings) > 0 {
		recipe.Settings = settings
	}
	if len(renames) > 0 {
		recipe.Renames = renames
	}
	if isRelative(location) {
		recipe.Dir, _ = os.Getwd() // without one, the source does not open
	}
	return recipe
}

func isRelative(location string) bool {
	return !strings.Contains(location, "://") && !filepath.IsAbs(location) && !strings.HasPrefix(filepath.ToSlash(location), "~/")
}

func anchored(location, dir string) string {
	if !isRelative(location) {
		return location
	}
	return dir + string(filepath.Separator) + location // Join would clean a group's name too
}

func checkSecrets(recipe *grid.Recipe) error {
	if recipe == nil {
		return nil
	}
	for name := range recipe.Settings {
		if strings.EqualFold(name, "token") {
			return fault.New(fault.ErrUnsupported,
				"the query cannot be split into tasks: %s has the option token, and tasks hold no credentials; give the workers ~/.netrc or EARTHDATA_TOKEN", storage.Redact(recipe.Location))
		}
	}
	for _, url := range append(slices.Collect(maps.Values(recipe.Settings)), recipe.Location) {
		if public := storage.Redact(url); !strings.EqualFold(public, url) {
			return fault.New(fault.ErrUnsupported,
				"the query cannot be split into tasks: the URL %s has a password or a query string, and tasks hold no credentials; give them to the workers through their environment", public)
		}
	}
	return nil
}

// checkFilenames refuses a column that would differ on a worker, which opens sources by their full paths.
func checkFilenames(root plan.Node) error {
	for n := range plan.Walk(root) {
		scan, ok := n.(*plan.Scan)
		if !ok || scan.Dataset.Paths == nil || !isRelative(scan.Dataset.Source) {
			continue
		}
		for _, read := range slices.Concat(scan.Reads, scan.Unread) {
			if read.Variable != nil && read.Variable.Hidden && read.Variable.Type.Kind == types.String {
				return fault.New(fault.ErrUnsupported,
					"the query cannot be split into tasks: it reads %s, and %s is a relative path; give the full path", read.Variable.Name, scan.Dataset.Source)
			}
		}
	}
	return nil
}
