//go:build amd64 && !noasm && !ravel_portable

package inflate

import "golang.org/x/sys/cpu"

func (d *decoder) fastSymbols() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 {
		d.fastSymbolsGo()
		return
	}
	d.in, d.out, d.word, d.held = symbolsAVX2(d.dst, d.src, (*uint32)(&d.litLen[0]), (*uint32)(&d.distance[0]), d.in, d.out, d.word, d.held)
}

// sumBlocks does Adler-32's sums for the first n bytes of data. The last byte has a weight of 1.
func sumBlocks(data []byte) (n int, sum, weighted uint64) {
	const vectorBytes, safeBytes = 32, 16 << 10 // no lane overflows in this many
	if n = min(len(data), safeBytes) &^ (vectorBytes - 1); n == 0 || !cpu.X86.HasAVX2 {
		return 0, 0, 0
	}
	var weights [vectorBytes]byte
	for i := range weights {
		weights[i] = byte(vectorBytes - i)
	}
	var lanes [3][8]uint32
	adlerAVX2(data[:n], &weights, &lanes)
	for i := range lanes[0] {
		sum += uint64(lanes[0][i])
		weighted += vectorBytes*uint64(lanes[1][i]) + uint64(lanes[2][i])
	}
	return n, sum, weighted
}
