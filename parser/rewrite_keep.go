package parser

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

func (r *rewriter) create(pos ast.Pos) ast.Statement {
	head := ast.Creation{Pos: pos, Replace: r.accept("or", "replace")}
	r.acceptAny("temp", "temporary")
	kind := r.object(pos, "CREATE")
	head.IfNotExists = r.accept("if", "not", "exists")
	if head.Replace && head.IfNotExists {
		r.fail(malformed(pos, "OR REPLACE and IF NOT EXISTS cannot be combined"))
	}
	head.Name = r.objectName(kind)
	switch kind {
	case ast.TableObject:
		return r.createTable(head)
	case ast.MacroObject:
		return r.createMacro(head)
	}
	view := &ast.CreateView{Creation: head, Columns: r.optionalLabels()}
	r.expect("as")
	view.Query = r.childQuery(r.query)
	return view
}

func (c *cursor) object(pos ast.Pos, verb string) ast.Object {
	switch {
	case c.accept("table"):
		return ast.TableObject
	case c.acceptAny("macro", "function"):
		return ast.MacroObject
	case !c.accept("view"):
		c.fail(unsupported(pos, verb+" "+strings.ToUpper(c.label())))
	}
	return ast.ViewObject
}

func (c *cursor) objectName(kind ast.Object) string {
	name := c.name()
	if c.sees(".") {
		c.reject("a qualified name for a " + string(kind))
	}
	return name
}

func (r *rewriter) createTable(head ast.Creation) *ast.CreateTable {
	table := &ast.CreateTable{Creation: head}
	if after := r.ahead(2).Key; !r.sees("(") || after == "," || after == ")" {
		table.Columns = r.optionalLabels()
		r.expect("as")
		table.Query = r.childQuery(r.query)
		r.refuse("WITH NO DATA", "WITH DATA")
		return table
	}
	r.expect("(")
	r.each(func() {
		r.refuse("PRIMARY KEY", "FOREIGN KEY", "CONSTRAINT", "UNIQUE", "CHECK")
		table.Columns = append(table.Columns, r.label())
		table.Types = append(table.Types, r.typeName())
		r.accept("null")
		r.refuse("NOT NULL", "PRIMARY KEY", "UNIQUE", "CHECK", "DEFAULT", "REFERENCES", "CONSTRAINT", "GENERATED", "COLLATE")
	})
	r.expect(")")
	return table
}

func (r *rewriter) createMacro(head ast.Creation) *ast.CreateMacro {
	macro, start := &ast.CreateMacro{Creation: head}, r.at
	r.expect("(")
	if !r.sees(")") {
		r.each(func() { r.macroParam(macro) })
	}
	r.expect(")", "as")
	if r.accept("table") {
		macro.Body = r.childQuery(r.query)
	} else {
		r.clause(into(&macro.Body), r.expression)
	}
	if r.sees(",") {
		r.reject("a macro with several forms")
	}
	for _, t := range r.tokens[start:r.at] {
		if t.Kind == lex.Param {
			r.fail(unsupported(t.pos(), "a statement's parameter in a macro"))
		}
	}
	return macro
}

func (r *rewriter) macroParam(macro *ast.CreateMacro) {
	param := &ast.Named{Pos: r.peek().pos(), Name: strings.ToLower(r.name())}
	if slices.ContainsFunc(macro.Params, func(other *ast.Named) bool { return other.Name == param.Name }) {
		r.fail(malformed(param.Pos, "the macro has two parameters named %s", param.Name))
	}
	if r.peek().isName() {
		r.reject("a type for a macro's parameter")
	}
	if r.acceptAny(":=", "=>") {
		r.child(&param.Value)
	}
	macro.Params = append(macro.Params, param)
}

func (r *rewriter) drop(pos ast.Pos) *ast.Drop {
	drop := &ast.Drop{Pos: pos, Kind: r.object(pos, "DROP")}
	if drop.Kind == ast.MacroObject && r.accept("table") {
		drop.Kind = ast.TableMacroObject
	}
	drop.IfExists = r.accept("if", "exists")
	drop.Name = r.objectName(drop.Kind)
	r.refuse("CASCADE")
	return drop
}

func (r *rewriter) insert(pos ast.Pos) *ast.Insert {
	r.refuse("OR REPLACE", "OR IGNORE")
	r.expect("into")
	insert := &ast.Insert{Pos: pos, Table: r.objectName(ast.TableObject)}
	if insert.ByName = r.accept("by", "name"); !insert.ByName {
		r.accept("by", "position")
		if !r.peek().opensQuery {
			insert.Columns = r.optionalLabels()
		}
	}
	r.refuse("DEFAULT VALUES")
	insert.Query = r.childQuery(r.query)
	r.refuse("ON CONFLICT", "RETURNING")
	return insert
}

func (r *rewriter) setVariable(pos ast.Pos) *ast.SetVariable {
	set := &ast.SetVariable{Pos: pos, Name: r.label()}
	r.require(r.acceptAny("=", "to"))
	r.child(&set.Value)
	return set
}
