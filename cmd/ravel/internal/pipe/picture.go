package pipe

import (
	"context"

	"github.com/ravelsql/ravel/cmd/ravel/internal/plot"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/output/export"
)

// styleEntry has the command's flags for pictures.
type styleEntry struct {
	Title  string `json:"title"`
	Series string `json:"series"`
	LogY   bool   `json:"log_y"`
	Cmap   string `json:"cmap"`
	Range  string `json:"range"`
}

func (e styleEntry) style() (*plot.Style, error) {
	style := &plot.Style{Title: e.Title, Series: e.Series, LogY: e.LogY}
	if e.Cmap != "" {
		if err := style.SetColors(e.Cmap); err != nil {
			return nil, fault.New(fault.ErrQuery, "cmap cannot be %q: %v", e.Cmap, err)
		}
	}
	if e.Range != "" {
		if err := style.SetRange(e.Range); err != nil {
			return nil, fault.New(fault.ErrQuery, "range cannot be %s: %v", e.Range, err)
		}
	}
	return style, nil
}

// paint is an export.Painter.
func (r *request) paint(ctx context.Context, picture *export.Picture) error {
	style, err := r.Style.style()
	if err != nil {
		return err
	}
	return style.Paint(ctx, picture)
}
