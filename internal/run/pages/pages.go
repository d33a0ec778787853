// Package pages allocates large arrays without a page fault for every 4 KB.
//
// Adding to fresh memory faults twice on each page, to read it and then to
// write it, which in a short query can cost more than all the arithmetic.
package pages

// Make is make([]T, n), for an array that is about to be used all over.
func Make[T any](n int) []T { return allocate[T](n) }
