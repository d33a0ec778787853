package fileset

import (
	"context"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// How many files are opened at once, which bounds the descriptors too.
const (
	localOpens  = 16
	remoteOpens = 32
)

// piece is an open file, with the columns of its path as scalar coordinates. Only its digests change.
type piece struct {
	*File
	name   string
	number int

	dataset *grid.Dataset
	// variables are by name. Arrays without named dimensions each have a dim_0, so a repeated name gets NULs after it.
	variables map[string]*grid.Variable
	names     []string // in the order of dataset.Variables
	// values holds the axes and the scalar coordinates.
	values map[string]*vec.Vector

	main      *grid.Table // what the file is there for
	signature string      // the names of the variables in it
	// moments are the axes of one time that no variable is along, as in a file for each hour. They count as scalars.
	moments  []*grid.Dim
	shadowed []string // the columns of the path whose places its variables have taken
	// projected are the computed latitudes and longitudes. On equal axes, they are equal if the projection is.
	projected  []*grid.Variable
	projection string
	digests    *sync.Map // by *grid.Variable
}

func (p *piece) release() {
	if p.Release != nil {
		p.Release()
	}
}

// openAll opens files of grids side by side. Of several errors it returns the first file's.
func (s *set) openAll(ctx context.Context, session grid.Session, numbers []int32) ([]*piece, error) {
	pieces, errs := make([]*piece, len(numbers)), make([]error, len(numbers))
	workers := min(localOpens, 2*runtime.GOMAXPROCS(0))
	if s.handle.Remote {
		workers = remoteOpens
	}
	// A goroutine for each file would spend a tenth of its time growing its stack.
	var taken atomic.Int64
	var group sync.WaitGroup
	for range min(workers, len(numbers)) {
		group.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(numbers) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				if pieces[i], errs[i] = s.piece(ctx, session, int(numbers[i])); errs[i] == nil && pieces[i].OpenTable != nil {
					errs[i] = fault.New(fault.ErrUnsupported, "%s is not a grid, as %s is; narrow the pattern to leave it out", pieces[i].name, s.Places[numbers[0]].Name)
				}
				if errs[i] != nil {
					taken.Add(int64(len(numbers)))
				}
			}
		})
	}
	group.Wait()
	if failed := slices.IndexFunc(errs, func(err error) bool { return err != nil }); failed >= 0 {
		return nil, errs[failed]
	}
	return pieces, ctx.Err()
}

// piece opens a file, unless it has been.
func (s *set) piece(ctx context.Context, session grid.Session, number int) (p *piece, err error) {
	if p = s.pieces[number].Load(); p != nil {
		return p, nil
	}
	defer fault.Contain(&err)
	file, err := s.Source.Open(ctx, session, s.Places[number])
	if err != nil {
		return nil, err
	}
	if p, err = s.newPiece(ctx, session, number, file); err != nil {
		return nil, err
	}
	s.pieces[number].CompareAndSwap(nil, p)
	return s.pieces[number].Load(), nil
}

// newPiece uses up a file's Draft.
func (s *set) newPiece(ctx context.Context, session grid.Session, number int, file *File) (*piece, error) {
	p := &piece{File: file, name: s.Places[number].Name, number: number, digests: new(sync.Map)}
	defer p.release()
	if p.OpenTable != nil {
		return p, nil
	}
	if err := s.addColumns(p); err != nil {
		return nil, err
	}
	p.index()
	if err := p.readCoordinates(ctx, session, s.handle.Remote); err != nil {
		return nil, err
	}
	s.model.CompareAndSwap(nil, p)
	p.shareWith(s.model.Load())
	return p, nil
}

// addColumns gives a file the scalars in its path, and the global attribute that concat_dim names.
func (s *set) addColumns(p *piece) error {
	draft := p.Draft
	find := func(name string) int {
		return slices.IndexFunc(draft.Variables, func(v *grid.Variable) bool { return v.Name == name })
	}
	p.values = map[string]*vec.Vector{}
	add := func(v *grid.Variable, value types.Value) {
		p.values[v.Name] = vec.New(value.Type, 1)
		p.values[v.Name].Set(0, value)
		v.Type, v.Cells, draft.Variables = value.Type, &chunks.Known{Values: p.values[v.Name]}, append(draft.Variables, v)
	}
	for _, column := range s.columns {
		taken := slices.ContainsFunc(draft.Variables, func(v *grid.Variable) bool {
			return v.Name == column.name || slices.ContainsFunc(v.Dims, func(dim *grid.Dim) bool { return dim.Name == column.name })
		})
		switch {
		case !taken:
			add(column.variable(), column.values.Value(p.number))
		case !column.yields:
			return column.clash(p.name)
		default:
			p.shadowed = append(p.shadowed, column.name)
		}
	}
	switch own, value := find(s.ConcatDim), attrValue(draft.Attrs.Get(s.ConcatDim)); {
	case own >= 0 && len(draft.Variables[own].Dims) == 0:
		draft.Variables[own].Role = grid.Coordinate
	case own >= 0 && draft.Variables[own].Dims[0].Column != draft.Variables[own]:
		return fault.New(fault.ErrQuery, "files cannot be joined along %s, which in %s is neither a dimension nor a scalar", s.ConcatDim, p.name)
	case own < 0 && !value.Null:
		add(&grid.Variable{Name: s.ConcatDim, Role: grid.Coordinate, Stored: "a global attribute", Seekable: true}, value)
	}
	return nil
}

// attrValue returns an attribute that is one text or one number, or else NULL.
func attrValue(attr any) types.Value {
	v := reflect.ValueOf(attr)
	if v.Kind() == reflect.Slice && v.Len() == 1 {
		v = reflect.ValueOf(v.Index(0).Interface())
	}
	switch {
	case v.Kind() == reflect.String:
		return types.TextValue(v.String())
	case v.CanInt():
		return types.IntValue(v.Int())
	case v.CanUint():
		return types.Value{Type: types.Of(types.Uint64), Int: int64(v.Uint())}
	case v.CanFloat():
		return types.FloatValue(v.Float())
	}
	return types.Value{Null: true}
}

func (p *piece) index() {
	p.dataset, p.main = p.Draft.Dataset(), new(grid.Table)
	stored := len(p.dataset.Variables)
	places.AddProjected(p.dataset)
	if p.projected = p.dataset.Variables[stored:]; len(p.projected) > 0 {
		p.projection = places.ProjectionOf(p.mappings())
	}
	p.variables = make(map[string]*grid.Variable, len(p.dataset.Variables))
	for _, v := range p.dataset.Variables {
		name := v.Name
		for p.variables[name] != nil {
			name += "\x00"
		}
		p.variables[name], p.names = v, append(p.names, name)
	}
	if len(p.dataset.Tables) > 0 {
		p.main = slices.MaxFunc(p.dataset.Tables, func(a, b *grid.Table) int { return slices.Compare(weightOf(a), weightOf(b)) })
	}
	p.signature = signatureOf(p.main)
	for _, v := range p.dataset.Variables {
		isAlong := func(other *grid.Variable) bool { return isData(other) && slices.Contains(other.Dims, v.Dims[0]) }
		if isAxis(v) && v.Dims[0].Len == 1 && v.Type.IsInstant() && p.signature != "" && !slices.ContainsFunc(p.dataset.Variables, isAlong) {
			p.moments = append(p.moments, v.Dims[0])
		}
	}
}

// describers returns the names in attributes such as "area: cella" and "crs: x y".
func describers(variables []*grid.Variable, attr string) (names []string) {
	for _, v := range variables {
		names = appendNew(names, strings.Fields(strings.ReplaceAll(v.Attrs.Text(attr), ":", " ")))
	}
	return names
}

func (p *piece) mappings() []*grid.Variable {
	return places.Mappings(p.dataset, p.dataset.Variables...)
}

// isProjected reports whether the file's places are computed from an axis.
func (p *piece) isProjected(axis string) bool {
	return len(p.projected) > 0 && slices.ContainsFunc(p.projected[0].Dims, func(dim *grid.Dim) bool { return dim.Name == axis })
}

// weightOf ranks a file's tables. Cells come last, since a file may hold one step of its fields beside larger fixed ones.
func weightOf(t *grid.Table) []float64 {
	weight := []float64{0, float64(len(t.Dims)), 0, t.Cells()}
	if slices.ContainsFunc(t.Columns, isData) {
		weight[0] = 1
	}
	if slices.ContainsFunc(t.Dims, func(dim *grid.Dim) bool { return dim.Column.Type.IsInstant() || strings.EqualFold(dim.Name, "time") }) {
		weight[2] = 1
	}
	return weight
}

// readCoordinates reads those that place the file in a set: side by side if they are remote.
func (p *piece) readCoordinates(ctx context.Context, session grid.Session, remote bool) error {
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(4)
	for _, v := range slices.DeleteFunc(slices.Clone(p.dataset.Variables), func(v *grid.Variable) bool {
		return v.Role != grid.Coordinate || v.Unsupported != nil || len(v.Dims) > 0 && !isAxis(v) || p.values[v.Name] != nil
	}) {
		read := func() (err error) {
			defer fault.Contain(&err)
			values, err := session.ReadAll(ctx, v)
			mu.Lock()
			defer mu.Unlock()
			p.values[v.Name], v.Warnings = values, append(slices.Clip(v.Warnings), chunks.Losses(v)...)
			return err
		}
		if remote {
			group.Go(read)
		} else if err := read(); err != nil {
			return err
		}
	}
	return group.Wait()
}

// shareWith lets go of what another piece has too.
func (p *piece) shareWith(model *piece) {
	if p == model {
		return
	}
	for name, v := range p.variables {
		if other := model.variables[name]; other != nil && reflect.DeepEqual(v.Attrs, other.Attrs) {
			v.Attrs = other.Attrs
		}
		if own, other := p.values[name], model.values[name]; own != nil && other != nil && identical(own, other) {
			p.values[name] = other
		}
	}
}

// nameOf returns the name under which a dimension's column is among the variables.
func (p *piece) nameOf(dim *grid.Dim) string {
	name := dim.Name
	for p.variables[name] != dim.Column && p.variables[name] != nil {
		name += "\x00"
	}
	return name
}

// dimNames names dimensions, and leaves out the moments.
func (p *piece) dimNames(dims []*grid.Dim) []string {
	names := make([]string, 0, len(dims))
	for _, dim := range dims {
		if !slices.Contains(p.moments, dim) {
			names = append(names, p.nameOf(dim))
		}
	}
	return names
}

// digest returns what is equal for the equal copies of a variable in two files.
func (p *piece) digest(ctx context.Context, session grid.Session, v *grid.Variable) (string, error) {
	if known, ok := p.digests.Load(v); ok {
		return known.(string), nil
	}
	if v.Unsupported != nil || v.Cells == nil {
		return p.name, nil
	}
	defer p.release()
	digest, err := chunks.Digest(ctx, session, v)
	if err != nil {
		return "", err
	}
	digest += strings.Join(p.dimNames(v.Dims), "/")
	p.digests.Store(v, digest)
	return digest, nil
}

func isAxis(v *grid.Variable) bool { return len(v.Dims) == 1 && v.Dims[0].Column == v }
func isData(v *grid.Variable) bool { return v.Role == grid.Data && !v.Bounds }

func dataNames(t *grid.Table) (names []string) {
	for _, v := range t.Columns {
		if v.Role == grid.Data {
			names = append(names, v.Name)
		}
	}
	return names
}

func signatureOf(t *grid.Table) string {
	return strings.Join(slices.Sorted(slices.Values(dataNames(t))), "/")
}
