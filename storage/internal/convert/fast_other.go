//go:build !(amd64 || arm64) || noasm || ravel_portable

package convert

func kernelFor(_, _ any) kernel { return nil }
