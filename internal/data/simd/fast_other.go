//go:build !amd64 || noasm || ravel_portable

package simd

func arithmeticFast[T Float](_ Operator, _, _, _ []T) int                      { return 0 }
func compareFast[T Number](_ Relation, _ []uint8, _, _ []T) (int, bool)        { return 0, false }
func mapFast[T Float](_ Function, _, _ []T) int                                { return 0 }
func widenFast([]float64, []float32) int                                       { return 0 }
func narrowFast([]float32, []float64) (int, bool)                              { return 0, false }
func combineFast(_ Gate, _, _, _ []uint8) int                                  { return 0 }
func insideFast[T Float](_ []T, _, _ T) int                                    { return 0 }
func chooseFast[T any](_ []T, _ []uint8, _, _ []T) int                         { return 0 }
func elementaryFast(_ Elementary, _, _, _ []float64) (done, sawIrregular bool) { return false, false }
func addIndexesFast(_, _ []int32) int                                          { return 0 }
func addFlagsFast([]int64, []uint8) int                                        { return 0 }
func integersFast(_ IntegerOperator, _, _, _ []int64) (int, bool)              { return 0, false }
func toDoublesFast([]float64, []int64) int                                     { return 0 }
func runningSumsFast[W Word](_, _ []W) int                                     { return 0 }
