//go:build !amd64 || noasm

package keys

import "github.com/ravelsql/ravel/internal/data/vec"

func lookupFast(*direct, *vec.Vector, int, []int32) int { return 0 }
