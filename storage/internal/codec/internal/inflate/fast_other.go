//go:build !amd64 || noasm || ravel_portable

package inflate

func (d *decoder) fastSymbols() { d.fastSymbolsGo() }

func sumBlocks([]byte) (n int, sum, weighted uint64) { return 0, 0, 0 }
