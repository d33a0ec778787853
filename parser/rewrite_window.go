package parser

import "github.com/ravelsql/ravel/internal/sql/ast"

func (r *rewriter) namedWindows(block *ast.Select) {
	if !r.accept("window") {
		return
	}
	r.each(func() {
		name := r.name()
		r.expect("as")
		block.Windows = append(block.Windows, ast.NamedWindow{Name: name, Window: r.window()})
	})
}

// window writes ‹›(partition keys, sort keys, distances) as an argument.
func (r *rewriter) window() *ast.Window {
	window := &ast.Window{Pos: r.peek().pos()}
	r.expect("(")
	if r.peek().isName() && !r.seesAny("partition", "rows", "range", "groups") {
		window.Base = r.name()
	}
	r.clause(onto(&window.PartitionBy), func() {
		if r.accept("partition") {
			r.expect("by")
			r.each(r.argument)
		}
		r.orderBy(&window.OrderBy)
		if r.seesAny("rows", "range", "groups") {
			window.Frame = r.frame()
		}
	})
	r.expect(")")
	return window
}

func (r *rewriter) frame() *ast.Frame {
	unit := r.next()
	frame := &ast.Frame{Range: unit.Key == "range", Groups: unit.Key == "groups", End: ast.Bound{Kind: ast.CurrentRow}}
	between := r.accept("between")
	r.bound(&frame.Start)
	if between {
		r.expect("and")
		r.bound(&frame.End)
	}
	if frame.Start.Kind > frame.End.Kind || frame.Start.Kind == ast.UnboundedFollowing || frame.End.Kind == ast.UnboundedPreceding {
		r.fail(malformed(unit.pos(), "the frame starts after it ends"))
	}
	if !r.accept("exclude", "no", "others") && r.sees("exclude") {
		r.reject("EXCLUDE in a frame")
	}
	return frame
}

func (r *rewriter) bound(bound *ast.Bound) {
	switch {
	case r.accept("unbounded", "preceding"):
		bound.Kind = ast.UnboundedPreceding
	case r.accept("unbounded", "following"):
		bound.Kind = ast.UnboundedFollowing
	case r.accept("current", "row"):
		bound.Kind = ast.CurrentRow
	default:
		r.child(&bound.Distance)
		bound.Kind = ast.Following
		if !r.accept("following") {
			r.expect("preceding")
			bound.Kind = ast.Preceding
		}
	}
}
