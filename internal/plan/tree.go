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

// SharedIn returns the shared plans that a plan reads, directly or not.
func SharedIn(root Node) (all []*Shared) {
	for n := range Walk(root) {
		if reuse, ok := n.(*Reuse); ok && !slices.Contains(all, reuse.Shared) {
			all = append(all, reuse.Shared)
		}
	}
	return all
}
