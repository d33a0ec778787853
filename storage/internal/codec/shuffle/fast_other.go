//go:build !(amd64 || arm64) || noasm || ravel_portable

package shuffle

func interleaveFast([]byte, [][]byte, int) int { return 0 }
func transposeBitsFast([]byte) int             { return 0 }
func swapFast(_, _ []byte, _ int) int          { return 0 }
