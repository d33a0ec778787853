// Package robustness tests the engine through its public API, under hostile files,
// failing reads and writes, panics, cancellation and load. It has only tests.
package robustness
