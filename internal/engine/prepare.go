package engine

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/lex"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Param is ravel.Param.
type Param struct {
	Number int
	Name   string
	Type   arrow.DataType
}

// key is the parameter as it is written after $.
func (p Param) key() string { return cmp.Or(p.Name, strconv.Itoa(p.Number)) }

// Prepared is a statement that has been checked. See ravel.Statement.
type Prepared struct {
	Schema   *arrow.Schema
	Params   []Param
	ReadOnly bool

	parsed script
}

// Prepare plans a statement, and drops the plan: the next may differ, with the values and the sources.
func (session *Session) Prepare(ctx context.Context, sql string, args []any) (*Prepared, error) {
	s, err := session.parseOne(sql, args, "only one statement can be prepared at a time")
	if err != nil {
		return nil, err
	}
	standIns := &catalog.StandIns{Types: map[string]types.Type{}}
	var columns []*plan.Column
	// A type that one pass learns changes the stand-in, and so what the next finds.
	for again := true; again && ctx.Err() == nil; {
		known := len(standIns.Types)
		columns, err = s.check(caller.WithoutHooks(ctx), standIns)
		again = standIns.Uses() > 0 && len(standIns.Types) > known
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && !standIns.MayCause(err) {
		return nil, err
	}
	p := &Prepared{Params: paramsIn(sql), ReadOnly: onlyReads(s.statements[0]), parsed: *s}
	p.parsed.params, p.parsed.parsing = params{}, 0
	_, isQuery := s.statements[0].(*ast.Query)
	certain := err == nil
	for i, param := range p.Params {
		if t, ok := standIns.Types[param.key()]; ok {
			p.Params[i].Type = arrowconv.ArrowType(t)
		} else if isQuery && !s.params.has(param) {
			certain = false
		}
	}
	if certain {
		p.Schema = arrowconv.Schema(plan.FieldsOf(columns))
	}
	return p, nil
}

// check plans the one statement, and returns its columns.
func (s *script) check(ctx context.Context, standIns *catalog.StandIns) (columns []*plan.Column, err error) {
	x, err := s.begin(ctx, s.statements[0])
	if err != nil {
		return nil, err
	}
	defer func() {
		x.stopFunctions()
		err = x.end(err)
	}()
	defer fault.Contain(&err)
	usesBefore, collect := standIns.Uses(), x.scope.Collect
	x.scope.StandIns = standIns
	x.scope.Collect = func(ctx context.Context, root plan.Node) ([]*vec.Batch, error) {
		if standIns.Uses() > usesBefore {
			return nil, catalog.ErrNeedsValue
		}
		return collect(ctx, root)
	}
	a, err := x.plan()
	if err != nil {
		return nil, err
	}
	return a.rows.Columns(), nil
}

// paramsIn returns the parameters of some SQL: the numbered ones in order, and then the named ones as they come.
func paramsIn(sql string) []Param {
	var numbered, named []Param
	seen := map[Param]bool{}
	for token := range lex.Tokens(sql) {
		if token.Kind != lex.Param {
			continue
		}
		param, list := Param{Name: token.Text}, &named
		if number, err := strconv.Atoi(token.Text); err == nil {
			param, list = Param{Number: number}, &numbered
		}
		if !seen[param] {
			seen[param], *list = true, append(*list, param)
		}
	}
	slices.SortFunc(numbered, func(a, b Param) int { return cmp.Compare(a.Number, b.Number) })
	return append(numbered, named...)
}

// Query starts the statement.
func (p *Prepared) Query(ctx context.Context, args []any) (_ *Result, err error) {
	defer fault.Contain(&err)
	s := p.parsed
	if s.params, err = newParams(args); err != nil {
		return nil, err
	}
	return s.run(ctx, s.statements[0], (*execution).plan)
}
