//go:build !linux && !darwin

package budget

func physical() int64 { return 0 }
