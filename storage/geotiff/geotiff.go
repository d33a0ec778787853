// Package geotiff opens GeoTIFF files, and plain TIFF files, as GDAL reads them. It tells
// their bands, axes and coordinate system in CF's terms, and where the bytes of each chunk are.
//
// It is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package geotiff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/geotiff/internal/tiff"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// page is an image at full resolution, with the overviews and the masks that follow it.
type page struct {
	levels []tiff.Outline // from the finest
	masks  []tiff.Outline
}

// container has the first page at its root, and the others as the groups image_2, image_3 and so on.
type container struct {
	file     *tiff.File
	maskFile *tiff.File // beside it, or nil
	pages    []*page
	overview int
	sidecars sidecars
}

// Open reads a file's directories. Beside returns the file that has its name with another extension.
func Open(ctx context.Context, sample *format.Sample, beside func(extension string) source.File, given *settings.Settings) (format.Container, error) {
	file, err := tiff.Open(ctx, sample, given.Cache)
	if err != nil {
		return nil, err
	}
	c := &container{file: file, overview: int(given.Overview), sidecars: sidecars{sample.File, beside}}
	outlines, err := outlinesOf(ctx, file)
	if err != nil {
		return nil, err
	}
	if c.pages = paginate(outlines); c.pages[0].masks == nil {
		err = c.openMaskFile(ctx, given.Cache)
	}
	if err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}

func outlinesOf(ctx context.Context, file *tiff.File) (outlines []tiff.Outline, err error) {
	outlines = make([]tiff.Outline, len(file.Directories))
	for i := 0; i < len(outlines) && err == nil; i++ {
		outlines[i], err = file.Directories[i].Outline(ctx)
	}
	return outlines, err
}

func paginate(outlines []tiff.Outline) (pages []*page) {
	for _, o := range outlines {
		if pages == nil || !o.Mask && !o.Reduced {
			pages = append(pages, &page{levels: []tiff.Outline{o}})
			continue
		}
		switch p := pages[len(pages)-1]; {
		case o.Mask:
			p.masks = append(p.masks, o)
		case o.Bands == p.levels[0].Bands: // or else it is a thumbnail
			p.levels = append(p.levels, o)
		}
	}
	for _, p := range pages {
		slices.SortStableFunc(p.levels[1:], func(a, b tiff.Outline) int { return cmp.Compare(b.Width, a.Width) })
	}
	return pages
}

// openMaskFile finds the masks of the first page in NAME.tif.msk.
func (c *container) openMaskFile(ctx context.Context, owner *cache.Owner) error {
	sample, err := c.sidecars.mask(ctx)
	if sample == nil || err != nil {
		return err
	}
	if c.maskFile, err = tiff.Open(ctx, sample, owner); err != nil {
		sample.File.Release()
		return err
	}
	c.pages[0].masks, err = outlinesOf(ctx, c.maskFile)
	return err
}

const groupPrefix = "image_"

func (c *container) Format() string {
	if c.file.Big() {
		return "GeoTIFF (BigTIFF)"
	}
	return "GeoTIFF"
}

func (c *container) Release() {
	if c.file.Release(); c.maskFile != nil {
		c.maskFile.Release()
	}
}

func (c *container) Group(ctx context.Context, path string) (*format.Group, error) {
	number, name := 1, path
	if rest, found := strings.CutPrefix(path, groupPrefix); found {
		rest, name, _ = strings.Cut(rest, "/")
		number, _ = strconv.Atoi(rest)
	}
	missing := fault.New(fault.ErrNotFound, "%s has no group or variable named %q", c.file.Name(), path)
	if number < 1 || number > len(c.pages) {
		return nil, missing
	}
	group, err := c.readPage(ctx, c.pages[number-1])
	if err != nil {
		return nil, err
	}
	for i := 2; path == "" && i <= len(c.pages); i++ {
		group.Groups = append(group.Groups, fmt.Sprint(groupPrefix, i))
	}
	if name == "" {
		return group, nil
	}
	i := slices.IndexFunc(group.Arrays, func(a *format.Array) bool { return a.Name == name })
	if i < 0 {
		return nil, missing
	}
	return &format.Group{Arrays: group.Arrays[i : i+1], Bare: true}, nil
}
