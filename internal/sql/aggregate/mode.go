package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// mode finds the most frequent value, and of several the one that came first.
type mode[T vec.Element] struct {
	state
	// These have an entry for each distinct value of a group.
	values         lists[T]
	counts, firsts lists[int64]

	entries map[groupValue[T]]int32 // those past a group's first few, which are quicker to search
	typ     types.Type
}

type groupValue[T vec.Element] struct {
	group int32
	value T
}

func (familyOf[T]) mode(t types.Type) Accumulator { return newMode[T](t) }

func newMode[T vec.Element](t types.Type) *mode[T] {
	m := &mode[T]{typ: t, entries: map[groupValue[T]]int32{}}
	m.state = state{&m.values, &m.counts, &m.firsts}
	return m
}

func (m *mode[T]) Reset() {
	m.state.Reset()
	m.entries = map[groupValue[T]]int32{}
}

func (m *mode[T]) Bytes() int64 {
	const entryBytes = 48
	return m.state.Bytes() + entryBytes*int64(len(m.entries))
}

const searchedEntries = 48

// find returns the entry of a value, unless it has none or has been retired.
func (m *mode[T]) find(group int32, value T) (entry int32, known bool) {
	values := m.values.of[group]
	for entry, other := range values[:min(len(values), searchedEntries)] {
		if other == value && m.counts.of[group][entry] > 0 {
			return int32(entry), true
		}
	}
	if len(values) > searchedEntries {
		entry, known = m.entries[groupValue[T]{group, value}]
	}
	return entry, known
}

func (m *mode[T]) add(group int32, value T, count, position int64) {
	if count == 0 {
		return
	}
	if entry, known := m.find(group, value); known {
		m.counts.of[group][entry] += count
		m.firsts.of[group][entry] = min(m.firsts.of[group][entry], position)
		return
	}
	entry := len(m.values.of[group])
	m.values.add(group, value)
	m.counts.add(group, count)
	m.firsts.add(group, position)
	if entry >= searchedEntries {
		m.entries[groupValue[T]{group, m.values.of[group][entry]}] = int32(entry)
	}
}

func (m *mode[T]) Update(rows *Rows) {
	values := vec.Values[T](rows.Args[0])
	// Neighbouring cells tend to be equal, and are counted before they are looked up.
	var streak groupValue[T]
	var count, first int64
	for row, group := range rows.each(rows.Args[0].Nulls) {
		if isNaN(values[row]) {
			continue
		}
		if count == 0 || streak.group != group || streak.value != values[row] {
			m.add(streak.group, streak.value, count, first)
			streak, count, first = groupValue[T]{group, values[row]}, 0, math.MaxInt64
		}
		count, first = count+rows.weight(row), min(first, rows.position(row))
	}
	m.add(streak.group, streak.value, count, first)
}

func (m *mode[T]) Export(states []*vec.Vector, groups []int32) {
	for _, s := range states {
		s.Reset(types.Of(types.Blob), len(groups))
	}
	for i, group := range groups {
		order := byPosition(m.firsts.of[group])
		vec.Values[string](states[0])[i] = encodeList(permuted(m.values.of[group], order))
		vec.Values[string](states[1])[i] = encodeList(permuted(m.counts.of[group], order))
		vec.Values[string](states[2])[i] = encodeList(permuted(m.firsts.of[group], order))
	}
}

func (m *mode[T]) Merge(states []*vec.Vector, groups []int32, from int64) {
	var values []T
	var counts, firsts []int64
	for i, group := range groups {
		values = decodeList(values[:0], vec.Values[string](states[0])[i])
		counts = decodeList(counts[:0], vec.Values[string](states[1])[i])
		firsts = decodeList(firsts[:0], vec.Values[string](states[2])[i])
		for entry, value := range values {
			if position := moved(firsts[entry], from, i); counts[entry] > 0 {
				m.add(group, value, counts[entry]+m.retireIfAfter(group, value, position), position)
			}
		}
	}
}

// retireIfAfter empties a value's entry if it came after a position, and returns the count that it had. The values of
// a merged state share one position, so that only the order of their entries says which was first.
func (m *mode[T]) retireIfAfter(group int32, value T, position int64) (count int64) {
	if entry, known := m.find(group, value); known && m.firsts.of[group][entry] > position {
		count, m.counts.of[group][entry] = m.counts.of[group][entry], 0
		delete(m.entries, groupValue[T]{group, value})
	}
	return count
}

func (m *mode[T]) Finish(out *vec.Vector, groups []int32) error {
	out.Reset(m.typ, len(groups))
	for i, group := range groups {
		counts, firsts, best := m.counts.of[group], m.firsts.of[group], 0
		if len(counts) == 0 {
			out.Set(i, types.NullOf(m.typ))
			continue
		}
		for entry, count := range counts {
			if count > counts[best] || count == counts[best] && firsts[entry] < firsts[best] {
				best = entry
			}
		}
		vec.Values[T](out)[i] = m.values.of[group][best]
	}
	return nil
}
