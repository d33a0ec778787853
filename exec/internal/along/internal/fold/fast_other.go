//go:build !(amd64 || arm64) || noasm || ravel_portable

package fold

func runFast(_ Op, _ *Layers, _ []Move, _, first, _ int) int { return first }

func momentsFast(_ *[3]Layers, _ []Move, _, first, _ int) int { return first }

func replaceFast(_, _, _ []float64) int { return 0 }

func exchangeFast(_ []uint64, _, _ int) bool { return false }
