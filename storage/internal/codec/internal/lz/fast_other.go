//go:build !amd64 || noasm || ravel_portable

package lz

import "github.com/pierrec/lz4/v4"

func decodeLZ4(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }
