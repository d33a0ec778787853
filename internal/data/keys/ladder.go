package keys

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Ladder finds, among some rows of a vector, the closest value for which "target operator value" holds.
type Ladder interface {
	// Sort orders rows so that, for any target, those that qualify come last, the closest first.
	Sort(rows []int32)
	// Search returns where those begin among sorted rows, for the ith of some targets that have the vector's layout.
	Search(rows []int32, targets *vec.Vector, i int) int
}

// NewLadder returns the ladder for an operator: <, <=, > or >=.
func NewLadder(values *vec.Vector, operator string) Ladder {
	switch layout := values.Type.Layout(); {
	case values.Type.Kind == types.Uint64:
		return newLadder[uint64](values, operator)
	case layout == types.AsInt64:
		return newLadder[int64](values, operator)
	case layout == types.AsFloat32:
		return newLadder[float32](values, operator)
	case layout == types.AsFloat64:
		return newLadder[float64](values, operator)
	case layout == types.AsByte:
		return newLadder[uint8](values, operator)
	default:
		return newLadder[string](values, operator)
	}
}

type ladder[T vec.Element] struct {
	vector *vec.Vector
	values []T
	// sign is 1 if the rows ascend, and least is the lowest result of compare that qualifies.
	sign, least int
}

func newLadder[T vec.Element](values *vec.Vector, operator string) *ladder[T] {
	l := &ladder[T]{vector: values, values: vec.Values[T](values), sign: 1}
	if operator[0] == '>' {
		l.sign = -1
	}
	if len(operator) == 1 {
		l.least = 1
	}
	return l
}

func (l *ladder[T]) compare(a, b T) int { return l.sign * cmp.Compare(a, b) }

func (l *ladder[T]) Sort(rows []int32) {
	slices.SortFunc(rows, func(a, b int32) int {
		switch aIsNull, bIsNull := l.vector.IsNull(int(a)), l.vector.IsNull(int(b)); {
		case aIsNull && bIsNull:
			return 0
		case aIsNull:
			return -1
		case bIsNull:
			return 1
		default:
			return cmp.Or(l.compare(l.values[a], l.values[b]), cmp.Compare(a, b))
		}
	})
}

func (l *ladder[T]) Search(rows []int32, targets *vec.Vector, i int) int {
	if targets.IsNull(i) {
		return len(rows)
	}
	target := vec.Values[T](targets)[i]
	return sort.Search(len(rows), func(at int) bool {
		return l.compare(l.values[rows[at]], target) >= l.least && !l.vector.IsNull(int(rows[at]))
	})
}
