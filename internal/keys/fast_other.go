//go:build !amd64 || noasm

package keys

func lookupFast[T float32 | float64](*direct, []T, []int32) int { return 0 }
