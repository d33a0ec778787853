package plan

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
)

// What Verify requires of each kind of node.

func (f *Filter) check() error { return haveType(types.Of(types.Bool), f.Cond) }

func (p *Project) check() error { return fill(p.Columns(), exprsAt(p.Expressions())) }

func (s *Sort) check() error { return require(s.Keep >= NoLimit, "it keeps %d rows", s.Keep) }

func (l *Limit) check() error {
	return require(l.Skip >= 0 && l.Count >= NoLimit, "it skips %d rows and passes %d", l.Skip, l.Count)
}

func (v *Values) check() (err error) {
	for _, row := range v.Rows {
		err = cmp.Or(err, fill(v.Out, row))
	}
	return err
}

func (u *Union) check() (err error) {
	for _, branch := range u.Branches {
		err = cmp.Or(err, fill(u.Out, Exprs(branch.Columns())))
	}
	return err
}

func (r *Reuse) check() error { return fill(r.Out, Exprs(r.Shared.Plan.Columns())) }

func (s *Scan) check() (err error) {
	for _, read := range slices.Concat(s.Reads, s.Unread) {
		if read.Variable == nil {
			err = cmp.Or(err, require(read.Axis >= 0 && read.Axis < len(s.Dims), "it has no axis %d", read.Axis))
			continue
		}
		for _, dim := range read.Variable.Dims {
			err = cmp.Or(err, require(slices.Contains(s.Dims, dim), "it lacks the dimension %s of %s", dim.Name, read.Column.Name))
		}
	}
	for _, column := range ColumnsOf(s.Pushed...) {
		_, own := s.ReadOf(column)
		err = cmp.Or(err, require(own, "a pushed condition reads the foreign column %s", column.Name))
	}
	return cmp.Or(err, haveType(types.Of(types.Bool), s.Pushed...))
}

func (j *Join) check() error {
	_, rightIsScan := j.Right.(*Scan)
	err := cmp.Or(
		haveType(types.Of(types.Bool), j.Cond),
		require((j.Kind == Mark) == (j.Mark != nil), "a mark goes with a mark join, and no other"),
		require(j.Closest == nil || j.Kind == Single && j.Method <= Aligned && j.Layout == nil, "it cannot find the closest match"),
		require((j.Method == Boxes) == (j.Crop != nil), "a crop goes with boxes, and nothing else"),
		require(j.Method != Lookup || rightIsScan, "it looks up in something other than a scan"),
	)
	for _, key := range j.Keys {
		alike := key.Left.ResultType().Layout() == key.Right.ResultType().Layout()
		err = cmp.Or(err, readOnly(j.Left, key.Left), readOnly(j.Right, key.Right), require(alike, "the keys %s are stored differently", Text(key.Left, key.Right)))
	}
	for _, prune := range j.Prunes {
		err = cmp.Or(err, below(j.Left, prune.Scan), require(len(prune.Keys) <= len(j.Keys), "it prunes by a key that it lacks"))
	}
	if j.Cover != nil {
		err = cmp.Or(err, below(j.Left, j.Cover.Scan), readOnly(j.Left, j.Cover.Positions...), readOnly(j.Right, j.Cover.Shape))
	}
	if j.Crop != nil {
		err = cmp.Or(err, below(j.Left, j.Crop.Scan), readOnly(j.Left, j.Crop.Positions...))
	}
	return err
}

func (a *Aggregate) check() error {
	err := fill(namedColumns(a.Keys), exprsAt(namedExprs(a.Keys)))
	for _, call := range a.Calls {
		err = cmp.Or(err, haveType(types.Of(types.Bool), call.Filter))
	}
	for _, axis := range a.Dense {
		err = cmp.Or(err, haveType(types.Of(types.Int64), axis.Position), require(len(axis.Values) == len(axis.Keys), "a dense key has no values"))
	}
	err = cmp.Or(err, require((a.Closing == ByRun) == (a.Sweep != nil && a.Sweep.Way == Swept), "its groups close by run, or it has a sweep, but not both"))
	return cmp.Or(err, require(a.Dense != nil || a.Closing == AtEnd, "its groups close early, but it has no dense axis"))
}

func (w *Window) check() (err error) {
	for _, call := range w.Calls {
		byValue := call.Frame.Start.Value != nil || call.Frame.End.Value != nil
		err = cmp.Or(err, haveType(types.Of(types.Bool), call.Filter),
			require(!byValue || call.Frame.Range && len(w.OrderBy) == 1, "a frame of %s has a distance but not one order key", call.Name))
	}
	return err
}
