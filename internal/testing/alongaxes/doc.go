// Package alongaxes tests, through SQL, what work along an axis reads, holds and sends. It has only tests.
package alongaxes
