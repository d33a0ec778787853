package remap

import "math"

// Float is what values are weighed as.
type Float interface{ float32 | float64 }

// Apply gives each target its weighted sum, which is NaN if it has no terms or if one is NaN.
func Apply[D, S Float](dst []D, w *Weights, src []S) {
	start := 0
	for target, end := range w.ends {
		sum := 0.0
		if start == end {
			sum = math.NaN()
		}
		for _, term := range w.Terms[start:end] {
			sum += float64(term.Share * float64(src[term.Source]))
		}
		dst[target], start = D(sum), end
	}
}

// Separable applies weights for rows and for columns to fields, for one goroutine.
type Separable struct {
	Rows, Columns *Weights
	// Partial leaves missing cells out, and divides by the weight of the others.
	Partial bool

	sums, present []float64
}

// ApplyTo fills dst, row by row, from a field whose rows have so many cells.
func ApplyTo[T Float](s *Separable, dst, src []T, width int) {
	if len(s.sums) != width {
		s.sums, s.present = make([]float64, width), make([]float64, width)
	}
	holed := false // and so the next row is likely to be
	for row, n := 0, s.Columns.Len(); row < s.Rows.Len(); row++ {
		terms, out := s.Rows.Of(row), dst[row*n:][:n]
		if !s.Partial {
			addRows(s.sums, terms, src)
			Apply(out, s.Columns, s.sums)
			continue
		}
		if !holed {
			holed = !meanOfWhole(s, out, terms, src)
		}
		if holed {
			holed = meanOfPresent(s, out, terms, src)
		}
	}
}

// addRows sums rows, two at a time. With no terms the sums are NaN.
func addRows[T Float](sums []float64, terms []Term, src []T) {
	if clear(sums); len(terms) == 0 {
		for i := range sums {
			sums[i] = math.NaN()
		}
	}
	for ; len(terms) > 1; terms = terms[2:] {
		a, b := src[terms[0].Source*len(sums):][:len(sums)], src[terms[1].Source*len(sums):][:len(sums)]
		aShare, bShare := terms[0].Share, terms[1].Share
		for i := range sums {
			sums[i] += float64(aShare*float64(a[i])) + float64(bShare*float64(b[i]))
		}
	}
	for _, term := range terms {
		for i, value := range src[term.Source*len(sums):][:len(sums)] {
			sums[i] += float64(term.Share * float64(value))
		}
	}
}

// meanOfWhole hopes that no cell is missing, and reports whether that was so.
func meanOfWhole[T Float](s *Separable, out []T, terms []Term, src []T) bool {
	addRows(s.sums, terms, src)
	height := 0.0
	for _, term := range terms {
		height += term.Share
	}
	for target := range out {
		sum, width := 0.0, 0.0
		for _, term := range s.Columns.Of(target) {
			sum, width = sum+float64(term.Share*s.sums[term.Source]), width+term.Share
		}
		if math.IsNaN(sum) {
			return false
		}
		out[target] = T(sum / (width * height))
	}
	return true
}

// meanOfPresent reports whether any cell was missing.
func meanOfPresent[T Float](s *Separable, out []T, terms []Term, src []T) (holed bool) {
	sums, present := s.sums, s.present[:len(s.sums)]
	clear(sums)
	clear(present)
	for _, term := range terms {
		for i, value := range src[term.Source*len(sums):][:len(sums)] {
			if math.IsNaN(float64(value)) {
				holed = true
			} else {
				sums[i], present[i] = sums[i]+float64(term.Share*float64(value)), present[i]+term.Share
			}
		}
	}
	for target := range out {
		sum, weight := 0.0, 0.0
		for _, term := range s.Columns.Of(target) {
			sum, weight = sum+float64(term.Share*sums[term.Source]), weight+float64(term.Share*present[term.Source])
		}
		out[target] = T(sum / weight)
	}
	return holed
}
