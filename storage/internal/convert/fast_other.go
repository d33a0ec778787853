//go:build !amd64 || noasm

package convert

func kernelFor(_, _ any) kernel { return nil }
