package jpeg2000

// synthesise undoes one level of the reversible 5/3 wavelet, on an area of the samples that lie 2^level apart.
func (m *image) synthesise(a area, level int) {
	if a.empty() {
		return
	}
	origin := m.index(a.x0<<level, a.y0<<level)
	columns, rows := int(a.x1-a.x0), int(a.y1-a.y0)
	across, down := 1<<level, int(m.x1-m.x0)<<level
	for row := range rows {
		lift(m.samples[origin+row*down:], columns, across, int(a.x0&1), 1, 1)
	}
	lift(m.samples[origin:], rows, down, int(a.y0&1), columns, across)
}

// lift restores some lines that lie gap apart, each of n samples that lie step apart.
// The sample numbered low is their first of low pass. At their ends the lines are mirrored.
func lift(samples []int32, n, step, low, lines, gap int) {
	if n == 1 {
		for line := range lines * low {
			samples[line*gap] >>= 1
		}
		return
	}
	beside := func(i int) (before, after int) {
		switch i {
		case 0:
			return step, step
		case n - 1:
			return -step, -step
		default:
			return -step, step
		}
	}
	for i := low; i < n; i += 2 {
		before, after := beside(i)
		for at, end := i*step, i*step+lines*gap; at < end; at += gap {
			samples[at] -= (samples[at+before] + samples[at+after] + 2) >> 2
		}
	}
	for i := 1 - low; i < n; i += 2 {
		before, after := beside(i)
		for at, end := i*step, i*step+lines*gap; at < end; at += gap {
			samples[at] += (samples[at+before] + samples[at+after]) >> 1
		}
	}
}
