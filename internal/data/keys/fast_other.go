//go:build !amd64 || noasm || ravel_portable

package keys

import "github.com/ravelsql/ravel/internal/data/vec"

func lookupFast(*direct, *vec.Vector, int, []int32) int { return 0 }
