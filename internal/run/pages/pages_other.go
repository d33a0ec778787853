//go:build !linux

package pages

func allocate[T any](n int) []T { return make([]T, n) }
