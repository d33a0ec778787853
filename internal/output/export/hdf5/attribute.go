package hdf5

// mostCharacters leaves room for the rest of an attribute's message.
const mostCharacters = 64000

// Attr is an attribute.
type Attr struct {
	Name string

	datatype Type
	shape    []int
	// Its value is cells, or else objects for the heap: texts, or lists of one reference.
	cells    []byte
	objects  []string
	itemSize int
}

// Numbers returns a list of numbers.
func Numbers(name string, t Type, cells []byte) Attr {
	return Attr{Name: name, datatype: t, shape: []int{len(cells) / t.size}, cells: cells}
}

// Scalar returns one number.
func Scalar(name string, t Type, cell []byte) Attr { return Attr{Name: name, datatype: t, cells: cell} }

// Characters returns a text, of a fixed length if it fits in a header.
func Characters(name, text string) Attr {
	switch {
	case len(text) > mostCharacters:
		return Texts(name, text)
	case text == "":
		text = "\x00"
	}
	return Scalar(name, characters(text), []byte(text))
}

// Texts returns a list of texts.
func Texts(name string, texts ...string) Attr {
	return Attr{Name: name, datatype: Text(), shape: []int{len(texts)}, objects: texts, itemSize: 1}
}

// body returns the attribute's message, and puts what belongs there in a heap.
//
//	| version | flags | sizes of the name, type and extent: 2 each | character set | name | type | extent | cells |
func (a Attr) body(values *heap) fields {
	const version = 3
	space := dataspace(a.shape, nil)
	body := fields{version, 0}.u16(len(a.Name) + 1).u16(len(a.datatype.encoded)).u16(len(space)).u8(utf8Set)
	body = body.cString(a.Name).u8(a.datatype.encoded...).u8(space...).u8(a.cells...)
	for _, object := range a.objects {
		body = values.add(body, object, len(object)/a.itemSize)
	}
	return body
}

// scaleUse is one dimension of a dataset that a scale is attached to.
type scaleUse struct {
	dataset *Dataset
	dim     int
}

func usesOfScales(datasets []*Dataset) map[*Dataset][]scaleUse {
	uses := map[*Dataset][]scaleUse{}
	for _, d := range datasets {
		for dim, scale := range d.Scales {
			uses[scale] = append(uses[scale], scaleUse{d, dim})
		}
	}
	return uses
}

// attributes adds those of the specification of dimension scales, which link datasets and scales both ways.
func (d *Dataset) attributes(uses []scaleUse) (attrs []Attr) {
	if d.ScaleName != "" {
		attrs = append(attrs, Characters("CLASS", "DIMENSION_SCALE\x00"), Characters("NAME", d.ScaleName+"\x00"))
	}
	if len(uses) > 0 {
		var cells fields
		for _, use := range uses {
			cells = cells.u64(use.dataset.address).u32(use.dim).zeros(4)
		}
		attrs = append(attrs, Numbers("REFERENCE_LIST", scaleUseType(), cells))
	}
	if len(d.Scales) > 0 {
		list := Attr{Name: "DIMENSION_LIST", datatype: sequenceOf(reference()), shape: []int{len(d.Scales)}, itemSize: reference().size}
		for _, scale := range d.Scales {
			list.objects = append(list.objects, string(fields{}.u64(scale.address)))
		}
		attrs = append(attrs, list)
	}
	return append(attrs, d.Attrs...)
}
