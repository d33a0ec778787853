package split

import (
	"maps"

	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// smallCells is what one task reads in about the time that starting another takes.
	smallCells = 1 << 22
	// maxSentRows bounds a join's side that every task receives. It admits an hourly climatology at 0.25°.
	maxSentRows = 1 << 25
	// filteredShare is the part of its input that a filter is taken to keep.
	filteredShare = 0.25
)

// largeScans returns the scans that are worth sharing out. The largest always is.
func largeScans(root plan.Node) map[*plan.Scan]bool {
	lookedUp, cells, largest := map[plan.Node]bool{}, map[*plan.Scan]float64{}, 0.0
	for n := range plan.Walk(root) {
		switch n := n.(type) {
		case *plan.Join:
			lookedUp[n.Right] = n.Method == plan.Lookup
		case *plan.Scan:
			if !lookedUp[n] {
				cells[n] = work(n)
				largest = max(largest, cells[n])
			}
		}
	}
	maps.DeleteFunc(cells, func(_ *plan.Scan, n float64) bool { return n < min(largest, smallCells) })
	large := map[*plan.Scan]bool{}
	for scan := range cells {
		large[scan] = true
	}
	return large
}

// work returns the cells that a scan goes through. One with wide tiles expands only its spans.
func work(scan *plan.Scan) (most float64) {
	if scan.Spans == nil {
		return scan.Selection.Count(scan.Bounds())
	}
	hull, _ := scan.Selection.Hull(scan.Bounds())
	for _, span := range scan.Spans {
		cells := 1.0
		for d, positions := range hull {
			if span.Has(d) {
				cells *= float64(positions.Len())
			}
		}
		most = max(most, cells)
	}
	return most
}

// sentRows estimates a subplan's rows. It errs low where it cannot know, as a high guess refuses the query.
func sentRows(n plan.Node) (rows float64) {
	for _, input := range n.Inputs() {
		rows = max(rows, sentRows(*input))
	}
	switch n := n.(type) {
	case *plan.Scan:
		return n.Selection.Count(n.Bounds())
	case *plan.Filter:
		return rows * filteredShare
	case *plan.Aggregate:
		return min(rows, n.Slots())
	case *plan.Limit:
		if n.Count != plan.NoLimit {
			return min(rows, float64(n.Count))
		}
	case *plan.Join:
		if len(n.Prunes) > 0 {
			return sentRows(n.Right)
		}
	case *plan.OneRow:
		return 1
	}
	return rows
}
