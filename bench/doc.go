// Package bench holds the benchmarks of whole queries. Those of kernels, codecs
// and operators are beside their code, and bench/compare runs Ravel beside its peers.
package bench
