//go:build !amd64 || noasm || ravel_portable

package rank

// Fast reports whether a pass takes whole vectors. Otherwise selecting in each column alone is quicker.
func Fast() bool { return false }

func splitFast[T Float](Columns[T], *tallies[T]) bool { return false }
