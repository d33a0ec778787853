package kerchunk

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
	"github.com/ravelsql/ravel/storage/internal/references"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// generated is the references of a gen section. A template cannot be inverted, so a generator's keys are
// all rendered when one of them is first wanted. Each leaves one word: a hash, and below it its number.
type generated struct {
	store      *references.Store
	templates  scope
	generators []*generator
	seed       maphash.Seed
	indexes    *references.Tables[*generator, []uint64]
}

const numberMask = limits.GeneratedReferences - 1

type generator struct {
	prefix                   string // of all its keys
	key, url, offset, length template
	dimensions               []dimension
	count                    int64
}

// dimension is a list of values, or else a range.
type dimension struct {
	name               string
	values             []any
	start, step, count int64
}

func parseGenerators(section jsondoc.Value, templates scope, store *references.Store) (*generated, error) {
	all := &generated{store: store, templates: templates, seed: maphash.MakeSeed(), indexes: references.NewTables[*generator, []uint64](store)}
	var total int64
	for item := range section.Items() {
		g, err := parseGenerator(item)
		if err != nil {
			return nil, err
		}
		if total += g.count; total > limits.GeneratedReferences {
			return nil, fault.New(fault.ErrLimit, "gen makes more than %d references", limits.GeneratedReferences)
		}
		all.generators = append(all.generators, g)
	}
	return all, nil
}

func parseGenerator(item jsondoc.Value) (g *generator, err error) {
	g = &generator{count: 1}
	for name, field := range map[string]*template{"key": &g.key, "url": &g.url, "offset": &g.offset, "length": &g.length} {
		switch value := item.Get(name); value.Kind() {
		case jsondoc.String:
			*field, err = compile(value.Text())
		case jsondoc.Number:
			*field, err = compile(value.Raw())
		}
		if err != nil {
			return nil, err
		}
	}
	if g.key == nil || g.url == nil || (g.offset == nil) != (g.length == nil) {
		return nil, corrupt("an item of gen needs a key, a url, and both an offset and a length or neither")
	}
	if isMetadata(item.Get("key").Text()) {
		return nil, fault.New(fault.ErrUnsupported, "gen makes the keys of metadata, which is not supported")
	}
	g.prefix, _, _ = strings.Cut(item.Get("key").Text(), "{{")
	for name, value := range item.Get("dimensions").Members() {
		d, err := parseDimension(name, value)
		if err != nil {
			return nil, err
		}
		if g.dimensions = append(g.dimensions, d); len(g.dimensions) > limits.Rank {
			return nil, fault.New(fault.ErrLimit, "an item of gen has more than %d dimensions", limits.Rank)
		}
		g.count = min(g.count*min(d.count, limits.GeneratedReferences+1), limits.GeneratedReferences+1)
	}
	return g, nil
}

func parseDimension(name string, value jsondoc.Value) (dimension, error) {
	d, valid := dimension{name: name}, true
	number := func(value jsondoc.Value, fallback int64) int64 {
		if value.Kind() == jsondoc.Null {
			return fallback
		}
		n, ok := value.Int()
		valid = valid && ok && n < 1<<60 && n > -1<<60
		return n
	}
	for item := range value.Items() {
		if item.Kind() == jsondoc.String {
			d.values = append(d.values, item.Text())
		} else {
			d.values = append(d.values, number(item, 0))
		}
	}
	if d.count = int64(len(d.values)); value.Kind() != jsondoc.Array {
		stop := number(value.Get("stop"), 0)
		d.start, d.step = number(value.Get("start"), 0), number(value.Get("step"), 1)
		if valid = valid && d.step != 0 && value.Get("stop").Kind() != jsondoc.Null; valid {
			d.count = max(0, (stop-d.start+d.step-max(-1, min(d.step, 1)))/d.step)
		}
	}
	if !valid {
		return d, corrupt("the dimension %s of gen is neither a list nor a range of integers: %v", name, value)
	}
	return d, nil
}

// bind gives the dimensions the values of the reference with some number.
func (g *generator) bind(names scope, number int64) {
	for _, d := range slices.Backward(g.dimensions) {
		if position := number % d.count; d.values != nil {
			names[d.name] = d.values[position]
		} else {
			names[d.name] = d.start + position*d.step
		}
		number /= d.count
	}
}

func (all *generated) newScope() scope { return maps.Clone(all.templates) }

func (all *generated) hash(key string) uint64 { return maphash.String(all.seed, key) &^ numberMask }

// find returns the last reference with a key.
func (all *generated) find(ctx context.Context, key string) (format.Chunk, error) {
	if all == nil {
		return format.Chunk{Absent: true}, nil
	}
	for _, g := range slices.Backward(all.generators) {
		if !strings.HasPrefix(key, g.prefix) {
			continue
		}
		index, err := all.indexes.Get(ctx, g, func(h *cache.Handle[[]uint64]) error { return all.index(ctx, g, h) })
		if err != nil {
			return format.Chunk{}, err
		}
		hash, names := all.hash(key), all.newScope()
		for i := sort.Search(len(index), func(i int) bool { return index[i] > hash|numberMask }) - 1; i >= 0 && index[i] >= hash; i-- {
			g.bind(names, int64(index[i]&numberMask))
			if found, _ := g.key.render(names); found == key { // it has been rendered before
				return all.reference(ctx, g, names)
			}
		}
	}
	return format.Chunk{Absent: true}, nil
}

func (all *generated) index(ctx context.Context, g *generator, h *cache.Handle[[]uint64]) error {
	if err := h.Charge(8*g.count, "the references of "+all.store.Name()); err != nil {
		return err
	}
	h.Value = make([]uint64, g.count)
	names := all.newScope()
	for number := range g.count {
		if err := ctx.Err(); err != nil {
			return err
		}
		g.bind(names, number)
		key, err := g.key.render(names)
		if err != nil {
			return err
		}
		h.Value[number] = all.hash(key) | uint64(number)
	}
	slices.Sort(h.Value)
	return nil
}

func (all *generated) reference(ctx context.Context, g *generator, names scope) (format.Chunk, error) {
	url, err := g.url.render(names)
	offset, length := int64(0), int64(format.WholeFile)
	if err == nil && g.offset != nil {
		offset, err = g.offset.count(names)
	}
	if err == nil && g.length != nil {
		length, err = g.length.count(names)
	}
	if err != nil {
		return format.Chunk{}, err
	}
	return all.store.Range(ctx, source.Target{Location: url}, offset, length)
}

// count renders a number of bytes.
func (t template) count(names scope) (int64, error) {
	text, err := t.render(names)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 63)
	if err != nil {
		return 0, corrupt("gen gives %q for an offset or a length", text)
	}
	return int64(n), nil
}
