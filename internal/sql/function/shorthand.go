package function

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// addShorthands adds the functions that are formulas of others.
func (r registry) addShorthands() {
	r.add("date", arity(1, func(_ string, args []plan.Expr) (plan.Expr, error) { return Cast(args[0], types.Of(date), false) }))
	r.add("fdiv", arity(2, func(_ string, args []plan.Expr) (plan.Expr, error) {
		quotient, err := r.build("/", args...)
		if err != nil {
			return nil, err
		}
		return r.build("floor", quotient)
	}))
	r.add("fmod", arity(2, func(_ string, args []plan.Expr) (plan.Expr, error) {
		whole, err := r.build("fdiv", args...)
		if err == nil {
			whole, err = r.build("*", args[1], whole)
		}
		if err != nil {
			return nil, err
		}
		return r.build("-", args[0], whole)
	}))
	r.add("array_slice", def(varchar, lift3(slice), varchar, bigint, bigint))
	r.add("array_extract", def(varchar, lift2(func(text string, at int64) (string, error) { return slice(text, at, at) }), varchar, bigint))
}

func (r registry) build(name string, args ...plan.Expr) (plan.Expr, error) {
	return r[name].build(r[name].name, slices.Clone(args))
}

// slice returns the characters from one position to another. Negative ones count from the end.
func slice(text string, from, to int64) (string, error) {
	if from < 0 {
		from += length(text) + 1
	}
	if to < 0 {
		to += length(text) + 1
	}
	return skip(take(text, max(to, 0)), max(from, 1)-1), nil
}

// Chance returns a number from 0 up to 1 that looks random, but follows from a seed and some BIGINTs that are never NULL.
func Chance(seed int64, keys ...plan.Expr) plan.Expr {
	kernel := func(out *vec.Vector, args []*vec.Vector) error {
		hashes := vec.Values[uint64](out)
		clear(hashes)
		for _, arg := range args {
			for i, key := range vec.Values[uint64](arg) {
				hashes[i] = Scramble(hashes[i] + key)
			}
		}
		chances := vec.Values[float64](out)
		for i, hash := range hashes {
			chances[i] = float64(hash>>11) * 0x1p-53
		}
		return nil
	}
	return neverFailing(strict("chance", types.Of(double), kernel, append([]plan.Expr{&plan.Const{Value: types.IntValue(seed)}}, keys...)...))
}

// Scramble is the mixing function of SplitMix64. It is the same in every process.
func Scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
