package icechunk

import "bytes"

// flex is a value in a FlexBuffer, which is how a repository keeps its configuration. Only maps and
// strings are read. As with a table, a bad offset panics.
//
//	map:     offset of keys | width of keys | count | values... | a byte of type for each
//	string:  length | bytes
//	root:    ... value | type | width
type flex struct {
	data      []byte
	at, width int  // of the value, or of the offset that leads back to it
	packed    byte // its type, and in the low two bits the width of what it leads to
}

const flexString, flexMap = 5, 9

func flexRoot(data []byte) flex {
	if len(data) < 3 {
		return flex{}
	}
	width := int(data[len(data)-1])
	return flex{data[:len(data):len(data)], len(data) - 2 - width, width, data[len(data)-2]}
}

func (f flex) number(at, width int) (n int) {
	for i, b := range f.data[at:][:width] {
		n |= int(b) << (8 * i)
	}
	return n
}

// follow returns where a map's values or a string's bytes start, their number, and the width of its fields.
func (f flex) follow() (start, count, width int) {
	start, width = f.at-f.number(f.at, f.width), 1<<(f.packed&3)
	return start, f.number(start-width, width), width
}

func (f flex) bytes() []byte {
	if f.packed>>2 != flexString {
		return nil
	}
	start, count, _ := f.follow()
	return f.data[start:][:count]
}

// members yields a map's values, each with the bytes that start with its key and a NUL.
func (f flex) members(yield func([]byte, flex) bool) {
	if f.packed>>2 != flexMap {
		return
	}
	start, count, width := f.follow()
	keys, keyWidth := start-3*width-f.number(start-3*width, width), f.number(start-2*width, width)
	for i, packed := range f.data[start+count*width:][:count] {
		key := keys + i*keyWidth
		if !yield(f.data[key-f.number(key, min(keyWidth, 8)):], flex{f.data, start + i*width, width, packed}) {
			return
		}
	}
}

func (f flex) get(name string) flex {
	for key, value := range f.members {
		if bytes.HasPrefix(key, []byte(name+"\x00")) {
			return value
		}
	}
	return flex{}
}
