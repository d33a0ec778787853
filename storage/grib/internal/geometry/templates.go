package geometry

import (
	"cmp"
	"fmt"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
)

func errSpectral() error {
	return fault.New(fault.ErrUnsupported, "fields of spherical harmonics are not supported")
}

// Edition2 reads a grid definition section.
func Edition2(s octets.Section) *Grid {
	points, template := s.Uint(7, 4), int(s.Uint(13, 2))
	if err := checkPoints(float64(points)); err != nil {
		return unplaced(points, err)
	}
	if template == 101 {
		return &Grid{Name: "unstructured_grid", Points: int(points), mesh: fmt.Sprintf("%x", s[min(15, len(s)):])}
	}
	d, err := readTemplate(s, template)
	if err != nil {
		return unplaced(points, err)
	}
	g, err := d.grid()
	if err == nil && int64(g.Points) != points {
		err = corrupt("the grid's rows hold %d points, but it declares %d", g.Points, points)
	}
	if err != nil {
		return unplaced(points, err)
	}
	return g
}

func readTemplate(s octets.Section, template int) (d *definition, err error) {
	length := map[int]int{0: 72, 1: 84, 40: 72, 41: 84, 10: 72, 20: 65, 30: 73}[template]
	switch {
	case template >= 50 && template <= 53:
		return nil, errSpectral()
	case length == 0 || s.Byte(6) != 0:
		return nil, unsupported("the grid definition template 3.%d%s", template, map[int]string{
			12: " (transverse Mercator)", 31: " (Albers)", 90: " (space view)", 120: " (azimuth and range)",
			140: " (Lambert azimuthal)", 150: " (HEALPix)", 204: " (curvilinear)", 32768: " (Arakawa E)", 32769: " (Arakawa B)",
		}[template])
	case len(s) < length:
		return nil, corrupt("the grid definition template 3.%d has only %d bytes", template, len(s))
	}
	d = &definition{columns: s.Uint(31, 4), rows: s.Uint(35, 4), parts: 1e6}
	if template == 10 || template == 20 || template == 30 {
		return d, d.readPlane(s, template)
	}
	basic := 1.0
	if s.Uint(39, 4) != 0 && !s.Missing(39, 4) && s.Uint(43, 4) != 0 && !s.Missing(43, 4) {
		basic, d.parts = float64(s.Uint(39, 4)), float64(s.Uint(43, 4))
	}
	angle := func(octet int) float64 { return basic * float64(s.Int(octet, 4)) }
	d.lat1, d.lon1, d.lat2, d.lon2 = angle(47), angle(51), angle(56), angle(60)
	d.name, d.flags, d.order = "regular_ll", s.Byte(55), Order(s.Byte(72))
	if template >= 40 {
		d.name, d.gaussian = "regular_gg", max(s.Uint(68, 4), 1)
	}
	if s.Byte(11) > 0 && s.Missing(31, 4) {
		err = d.readLengths(s, length+1, s.Byte(11))
	}
	if template%40 == 1 {
		err = cmp.Or(err, d.rotate(angle(73)/d.parts, angle(77)/d.parts, s.Float(81)))
	}
	return d, err
}

func (d *definition) readLengths(s octets.Section, octet, width int) error {
	if width > 4 || octet < 1 || int64(octet-1)+d.rows*int64(width) > int64(len(s)) {
		return corrupt("the reduced grid lacks the lengths of its %d rows", d.rows)
	}
	d.lengths = make([]int64, d.rows)
	for i := range d.lengths {
		d.lengths[i] = s.Uint(octet+i*width, width)
	}
	return nil
}

func (d *definition) readPlane(s octets.Section, template int) error {
	degrees := func(octet int) float64 { return float64(s.Int(octet, 4)) / 1e6 }
	metres := func(octet int) float64 { return float64(s.Uint(octet, 4)) / 1e3 }
	d.lat1, d.lon1, d.flags = float64(s.Int(39, 4)), float64(s.Int(43, 4)), s.Byte(47)
	d.dx, d.dy, d.order = metres(56), metres(60), Order(s.Byte(65))
	switch {
	case template == 10 && s.Uint(61, 4) != 0 && !s.Missing(61, 4):
		return unsupported("a Mercator grid at an angle to the equator")
	case template == 10:
		d.dx, d.dy, d.order = metres(65), metres(69), Order(s.Byte(60))
		d.mercator(degrees(48))
	case template == 20:
		d.polar(degrees(52), degrees(48), s.Byte(64)&0x80 != 0)
	default:
		d.lambert(degrees(52), degrees(48), degrees(66), degrees(70))
	}
	return d.readEarth(s)
}

// readEarth follows code table 3.2.
func (d *definition) readEarth(s octets.Section) error {
	radius, _ := s.Scaled(16)
	major, _ := s.Scaled(21)
	minor, _ := s.Scaled(26)
	switch shape := s.Byte(15); {
	case shape == 0:
		d.sphere(6367470)
	case shape == 1 && radius > 0:
		d.sphere(radius)
	case shape == 2:
		d.spheroid(6378160, 6356775)
	case shape == 3 && major > 0 && major < 1e4:
		d.spheroid(1000*major, 1000*minor)
	case (shape == 3 || shape == 7) && major > 0:
		d.spheroid(major, minor)
	case shape == 4:
		d.spheroid(6378137, 6356752.314140)
	case shape == 5:
		d.spheroid(6378137, 6356752.314245)
	case shape == 6:
		d.sphere(6371229)
	case shape == 8:
		d.sphere(6371200)
	case shape == 9:
		d.spheroid(6377563.396, 6356256.909)
	default:
		return unsupported("the shape %d of the Earth, or one without its size,", shape)
	}
	return nil
}

// Predefined returns the grid of a message of edition 1 that only gives a centre's number for it.
func Predefined(number int) *Grid {
	return unplaced(1, unsupported("a grid known only by its centre's number, %d,", number))
}

// Edition1 reads a grid description section.
func Edition1(s octets.Section) *Grid {
	d, err := readDescription(s)
	if err != nil {
		return unplaced(1, err)
	}
	g, err := d.grid()
	if err != nil {
		return unplaced(1, err)
	}
	return g
}

func readDescription(s octets.Section) (d *definition, err error) {
	kind := s.Byte(6)
	switch length := map[int]int{0: 28, 4: 28, 10: 42, 14: 42, 1: 34, 3: 34, 5: 28}[kind]; {
	case kind == 50 || kind == 60 || kind == 70 || kind == 80:
		return nil, errSpectral()
	case length == 0:
		return nil, unsupported("GRIB 1's grid type %d", kind)
	case len(s) < length:
		return nil, corrupt("the description of a grid of type %d has only %d bytes", kind, len(s))
	}
	number := func(octet int) float64 { return float64(s.Int(octet, 3)) }
	degrees := func(octet int) float64 { return number(octet) / 1e3 }
	d = &definition{
		name: "regular_ll", columns: s.Uint(7, 2), rows: s.Uint(9, 2), flags: s.Byte(17), order: Order(s.Byte(28) & 0xe0),
		lat1: number(11), lon1: number(14), lat2: number(18), lon2: number(21), parts: 1e3,
	}
	switch kind {
	case 4, 14:
		d.name, d.gaussian = "regular_gg", max(s.Uint(26, 2), 1)
	case 1:
		d.dx, d.dy = number(29), number(32)
		d.mercator(degrees(24))
	case 3:
		d.dx, d.dy = number(21), number(24)
		d.lambert(degrees(18), degrees(29), degrees(29), degrees(32))
	case 5:
		d.dx, d.dy = number(21), number(24)
		d.polar(degrees(18), 60, s.Byte(27)&0x80 != 0)
	}
	switch {
	case kind >= 10:
		err = d.rotate(degrees(33), degrees(36), s.IBM(39))
	case d.mapping != nil && d.flags&0x40 != 0:
		d.spheroid(6378160, 6356775)
	case d.mapping != nil:
		d.sphere(6367470)
	}
	if s.Missing(9, 2) {
		return nil, unsupported("a grid that is reduced along meridians")
	}
	if s.Missing(7, 2) { // the lengths follow the vertical coordinates
		err = cmp.Or(err, d.readLengths(s, s.Byte(5)+4*s.Byte(4), 2))
	}
	return d, err
}
