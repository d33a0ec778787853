//go:build !(amd64 || arm64) || noasm || ravel_portable

package reduce

func sumFast[T Float]([]T, []uint8) (int, float64, int64)            { return 0, 0, 0 }
func extremeFast[T Float](best T, _ []T, _ []uint8, _ bool) (int, T) { return 0, best }
func addEachFast[T Float]([]float64, []int64, []T, []uint8) int      { return 0 }
func extremeEachFast[T Float](_, _ []T, _ []uint8, _ bool) int       { return 0 }
func sumAllFast[T Float]([]T) (int, float64)                         { return 0, 0 }
func addLayersFast[T Float](*States, int, *Layers[T]) int            { return 0 }
