// Package tables writes the read-only data of the kernels that copy matches.
package tables

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Of declares a table of whole words.
func Of(name string, table []byte) operand.Mem {
	symbol := build.GLOBL(name, build.RODATA|build.NOPTR)
	for i := 0; i < len(table); i += 8 {
		build.DATA(i, operand.U64(binary.LittleEndian.Uint64(table[i:])))
	}
	return symbol
}

// PeriodMasks holds, for each period up to a lane, the shuffle that repeats it through a vector.
// In place of period 0 is, for each one, how many bytes of that vector are whole periods.
func PeriodMasks() operand.Mem {
	const vectorBytes, laneBytes = 32, 16
	var table [(laneBytes + 1) * vectorBytes]byte
	for period := 1; period <= laneBytes; period++ {
		table[period] = byte(vectorBytes - vectorBytes%period)
		for i := range vectorBytes {
			table[period*vectorBytes+i] = byte(i % period)
		}
	}
	return Of("periodMasks", table[:])
}
