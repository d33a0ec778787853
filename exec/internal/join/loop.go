package join

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// loop is the state of a nested loop, which sets each of the table's rows, as
// constants, beside a whole tile, or beside the box of it that the row selects.
type loop struct {
	window  *window
	cropper *cropper // nil without boxes
	masker  *masker  // nil without regions
	twice   []uint8
}

func (t *table) newLoop() *loop {
	l := &loop{window: t.newWindow()}
	if t.Node.Crop != nil {
		l.cropper = newCropper(t.Node.Crop.Positions, t.Node.Left.Columns())
	}
	if cover := t.Node.Cover; cover != nil {
		l.cropper, l.masker = newCropper(cover.Positions, t.Node.Left.Columns()), newMasker(cover, t.Node.Left.Columns())
	}
	return l
}

func (p *prober) probeEachRow(ctx context.Context, b *vec.Batch, push pipe.Push) error {
	cropper := p.loop.cropper
	if cropper != nil {
		if err := cropper.enter(b); err != nil {
			return err
		}
	}
	tracksLeft := p.kind != plan.Inner && p.kind != plan.Right
	if tracksLeft {
		p.resetAnyMatch(b)
	}
	for row := range p.table.rows {
		left := b
		if cropper != nil && !cropper.meets(p.boxes[row]) {
			continue
		}
		if cropper != nil && !tracksLeft { // which needs the tile whole
			if left = cropper.crop(p.boxes[row]); left == nil {
				continue
			}
		}
		var candidates *vec.Vector
		if p.loop.masker != nil {
			candidates = p.loop.masker.inside(left, p.regions[row])
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		pairs, err := p.test(left, p.loop.window.row(row), candidates)
		if err != nil {
			return err
		}
		if pairs == nil {
			continue
		}
		p.markMatched(int32(row))
		if tracksLeft {
			if err := p.noteMatches(pairs); err != nil {
				return err
			}
		}
		if err := p.pushPairs(pairs, push); err != nil {
			return err
		}
	}
	return p.conclude(b, &p.anyMatch, push)
}

func (p *prober) noteMatches(pairs *vec.Batch) error {
	anyMatch, matched := p.anyMatch.Bytes(), p.expander.Over(p.matchedIn(pairs), pairs.Shape, pairs.Shape.All()).Bytes()
	if p.kind == plan.Single {
		p.loop.twice = vec.Resize(p.loop.twice, len(matched))
		if vec.And(p.loop.twice, anyMatch, matched); vec.CountTrue(p.loop.twice) > 0 {
			return ErrSecondRow
		}
	}
	vec.Or(anyMatch, anyMatch, matched)
	return nil
}
