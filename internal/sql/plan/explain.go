package plan

import (
	"fmt"
	"strings"
)

// Explain returns a plan as indented lines, with the chunks that each scan will read.
func Explain(root Node) (lines []string) {
	narrowed := map[*Scan]bool{}
	for n, depth := range Walk(root) {
		indent := strings.Repeat("  ", depth)
		name, detail := Describe(n)
		lines = append(lines, indent+clauses(name, bracketed(Method(n)), detail))
		switch n := n.(type) {
		case *Join:
			for _, prune := range n.Prunes {
				narrowed[prune.Scan] = true
			}
			if n.Method == Lookup {
				narrowed[n.Right.(*Scan)] = true
			}
		case *Window:
			if n.ByRows != nil {
				lines = append(lines, fmt.Sprint(indent, "  by rows, as ", n.ByRows))
			}
		case *Scan:
			for _, note := range n.notes(narrowed[n] || n.Enough > 0) {
				lines = append(lines, indent+"  "+note)
			}
		}
	}
	return lines
}

// Method names the strategy that is planned for an operator that has several.
func Method(n Node) string {
	switch n := n.(type) {
	case *Aggregate:
		if n.Closing == ByRun {
			return "runs, swept"
		}
		closing := [...]string{"", ", by block", ", by tile"}[n.Closing]
		if n.IsDense() {
			return "dense" + closing
		} else if len(n.Keys) > 0 {
			return "hash" + closing
		}
	case *Blocks:
		return n.Way.String()
	case *Window:
		if n.Along != nil {
			return n.Along.Method()
		} else if n.Numbers() {
			return "streamed"
		}
		return "rows"
	case *Join:
		if n.Closest != nil {
			return "sorted"
		}
		if n.Method == General && len(n.Keys) == 0 {
			return "nested loop"
		}
		return [...]string{"hash", "aligned on axes", "lookup by position", "boxes", "regions"}[n.Method]
	}
	return ""
}

func bracketed(text string) string {
	if text == "" {
		return ""
	}
	return "[" + text + "]"
}

func (s *Scan) notes(atMost bool) (notes []string) {
	if len(s.Pushed) > 0 {
		notes = append(notes, "pushed down: "+Text(s.Pushed...))
	}
	if s.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("skipped by statistics: %d rows", s.Skipped))
	}
	var axes []string
	if hull, _ := s.Selection.Hull(s.Bounds()); hull != nil {
		for d, positions := range hull {
			if positions.Len() < s.Dims[d].Len {
				axes = append(axes, fmt.Sprintf("%s %d of %d", s.Dims[d].Name, positions.Len(), s.Dims[d].Len))
			}
		}
	}
	if axes != nil {
		notes = append(notes, "positions: "+strings.Join(axes, ", "))
	}
	total, selected := s.Chunks(s.Selection)
	bound := map[bool]string{true: "at most "}[atMost]
	if len(s.Variables()) == 0 {
		return append(notes, "chunks: none")
	}
	return append(notes, fmt.Sprintf("chunks: %s%.0f of %.0f", bound, selected, total))
}
