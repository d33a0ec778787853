package vec

import "github.com/ravelsql/ravel/internal/data/types"

// Run is values that lie side by side both in one vector and in another.
type Run struct{ From, To, Len int32 }

// AddRun appends a run, or lengthens the last if the new one continues it.
func AddRun(runs []Run, r Run) []Run {
	if n := len(runs); n > 0 {
		if last := &runs[n-1]; last.From+last.Len == r.From && last.To+last.Len == r.To {
			last.Len += r.Len
			return runs
		}
	}
	return append(runs, r)
}

// CopyRuns writes runs of src to v. Goroutines can write different runs at once if v already has Nulls, or holds floats.
func (v *Vector) CopyRuns(src *Vector, runs []Run) {
	switch v.Type.Layout() {
	case types.AsInt64, types.AsFloat64:
		copyRuns(Values[int64](v), Values[int64](src), runs)
	case types.AsFloat32:
		copyRuns(Values[float32](v), Values[float32](src), runs)
	case types.AsByte:
		copyRuns(v.data, src.data, runs)
	case types.AsString:
		copyRuns(v.strings, src.strings, runs)
	}
	if src.Nulls != nil {
		copyRuns(v.MakeNulls(), src.Nulls, runs)
	} else if v.Nulls != nil {
		for _, r := range runs {
			clear(v.Nulls[r.To:][:r.Len])
		}
	}
}

func copyRuns[T any](dst, src []T, runs []Run) {
	const narrow = 16 // the lanes of a tile of long lines, which a call to memmove would cost more than
	for _, r := range runs {
		if r.Len == narrow {
			values := [narrow]T(src[r.From:])
			*(*[narrow]T)(dst[r.To:]) = values
			continue
		}
		copy(dst[r.To:][:r.Len], src[r.From:][:r.Len])
	}
}

// Vectors returns n new vectors, each ready for Reset.
func Vectors(n int) []*Vector {
	vectors := make([]*Vector, n)
	for i := range vectors {
		vectors[i] = new(Vector)
	}
	return vectors
}
