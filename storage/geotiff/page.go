package geotiff

import (
	"context"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/geotiff/internal/crs"
	"github.com/ravelsql/ravel/storage/geotiff/internal/tiff"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// mappingName is the variable that holds the coordinate system.
const mappingName = "crs"

// scene is one level of a page, with what the page's first directory says of it.
type scene struct {
	*container
	page  *page
	image *tiff.Image
	mask  *tiff.Image // or nil

	metadata
	keys      crs.Keys
	transform transform // of the full resolution
	mapped    bool      // the bands have a grid mapping
}

func (c *container) readPage(ctx context.Context, p *page) (*format.Group, error) {
	if c.overview >= len(p.levels) {
		return nil, fault.New(fault.ErrQuery, "%s has %d overviews, so the option overview cannot be %d", c.file.Name(), len(p.levels)-1, c.overview)
	}
	s := &scene{container: c, page: p}
	if err := s.readImages(ctx); err != nil {
		return nil, err
	}
	fields := p.levels[0].Fields(ctx)
	s.readMetadata(fields)
	s.readPlacement(fields)
	if fields.Err != nil {
		return nil, fields.Err
	}
	if p == c.pages[0] {
		if err := s.readSidecars(ctx); err != nil {
			return nil, err
		}
	}
	coordinates := s.coordinates()
	bands := make([]*format.Array, s.image.Bands)
	for i := range bands {
		bands[i] = s.band(i)
	}
	return &format.Group{Attrs: append(s.attrs, s.levels()...), Arrays: append(bands, coordinates...), Warnings: s.warnings}, nil
}

func (s *scene) readImages(ctx context.Context) (err error) {
	level := s.page.levels[s.overview]
	if s.image, err = level.Image(ctx); err != nil {
		return err
	}
	i := slices.IndexFunc(s.page.masks, func(m tiff.Outline) bool {
		return m.Width == level.Width && m.Height == level.Height && (m.Bands == 1 || m.Bands == level.Bands)
	})
	if i >= 0 {
		s.mask, err = s.page.masks[i].Image(ctx)
	}
	return err
}

// levels lists the overviews for users.
func (s *scene) levels() types.Attrs {
	var sizes []string
	for i, level := range s.page.levels[1:] {
		sizes = append(sizes, fmt.Sprintf("%d: %d by %d", i+1, level.Height, level.Width))
	}
	if sizes == nil {
		return nil
	}
	return types.Attrs{{Name: "overviews", Value: sizes}}
}

func (s *scene) warn(format string, args ...any) {
	s.warnings = append(s.warnings, s.file.Name()+": "+fmt.Sprintf(format, args...))
}
