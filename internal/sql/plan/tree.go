package plan

import (
	"iter"
	"slices"
)

// Walk yields a plan's nodes, each before its inputs, with its depth. A shared
// plan comes once, as the input of the first node that reuses it.
func Walk(root Node) iter.Seq2[Node, int] {
	return func(yield func(Node, int) bool) {
		seen := map[*Shared]bool{}
		var visit func(n Node, depth int) bool
		visit = func(n Node, depth int) bool {
			inputs := n.Inputs()
			if reuse, ok := n.(*Reuse); ok && !seen[reuse.Shared] {
				seen[reuse.Shared], inputs = true, []*Node{&reuse.Shared.Plan}
			}
			return yield(n, depth) && !slices.ContainsFunc(inputs, func(input *Node) bool { return !visit(*input, depth+1) })
		}
		visit(root, 0)
	}
}

// SharedIn returns the shared plans that a plan reads, directly or not, each before those that it reads.
func SharedIn(root Node) (all []*Shared) {
	var visit func(n Node)
	visit = func(n Node) {
		if reuse, ok := n.(*Reuse); ok && !slices.Contains(all, reuse.Shared) {
			visit(reuse.Shared.Plan)
			all = append(all, reuse.Shared)
		}
		for _, input := range n.Inputs() {
			visit(*input)
		}
	}
	visit(root)
	slices.Reverse(all)
	return all
}
