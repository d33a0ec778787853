package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// recognised is what a place holds: arrays, which are open, or else a table in some format.
type recognised struct {
	container format.Container
	format    *fileFormat
}

// recognise tells what a store or a file is by its content.
func recognise(ctx context.Context, place source.Location, given *settings.Settings) (recognised, error) {
	asStore := func() (what recognised, err error) {
		what.container, err = openStore(ctx, place.Store, given)
		return what, err
	}
	asFile := func() (recognised, error) { return openFile(ctx, place, given) }
	switch place.Kind {
	case source.KindFolder:
		what, err := asStore()
		return what, suggestGlob(ctx, place, err)
	case source.KindFile:
		return asFile()
	}
	// Only a request tells what a URL is. Its name just says which to try first.
	likely, other := asFile, asStore
	if extension := path.Ext(place.Name); extension == "" || strings.EqualFold(extension, ".zarr") || extension == ".icechunk" {
		likely, other = asStore, asFile
	}
	what, err := likely()
	if !isMiss(err) {
		return what, err
	}
	what, otherErr := other()
	if !isMiss(otherErr) {
		return what, otherErr
	}
	if path.Ext(place.Name) == "" && errors.Is(otherErr, fault.ErrNotFound) {
		err = fmt.Errorf("%w; nor is there a file by that name", err)
	}
	return recognised{}, err
}

// isMiss reports whether an error could come of taking a folder's URL for a file's, or the reverse.
func isMiss(err error) bool {
	return errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrPermission) || errors.Is(err, errWebPage)
}

// suggestGlob adds the likely fix to the error of a folder that holds NetCDF files.
func suggestGlob(ctx context.Context, place source.Location, err error) error {
	if !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	entries, _ := place.Store.List(ctx, "") // without a listing there is just no hint
	for _, entry := range entries {
		if extension := path.Ext(entry.Name); extension == ".nc" || extension == ".nc4" || extension == ".zarr" {
			return fmt.Errorf("%w; to read its files as one dataset, use %s/*%s", err, place.Name, extension)
		}
	}
	return err
}

// openStore tries each format of stores. If none fits, the error is that of the first.
func openStore(ctx context.Context, store source.Store, given *settings.Settings) (_ format.Container, miss error) {
	for _, kind := range formats() {
		if kind.openStore == nil {
			continue
		}
		container, err := kind.openStore(ctx, store, given)
		// A bucket that forbids listing refuses the keys that another format would have.
		if !errors.Is(err, fault.ErrNotFound) && (!errors.Is(err, fault.ErrPermission) || !store.Remote()) {
			return container, err
		}
		miss = cmp.Or(miss, err)
	}
	return nil, miss
}

func openFile(ctx context.Context, place source.Location, given *settings.Settings) (what recognised, err error) {
	place, sample, err := sampleOf(ctx, place, format.HeadBytes(place.File))
	if err == nil {
		what.format, err = formatOf(ctx, sample, true)
	}
	if err == nil && what.format.openGrid != nil {
		what.container, err = what.format.openGrid(ctx, &candidate{sample, place, given})
	}
	if err != nil {
		place.File.Release()
	}
	return what, err
}

// formatOf returns a file's row of formats, or the row's refusal. It reads no more unless it may search.
func formatOf(ctx context.Context, sample *format.Sample, search bool) (_ *fileFormat, err error) {
	all := formats()
	for i := range all {
		kind := &all[i]
		matches := kind.is != nil && kind.is(sample)
		if search && kind.search != nil {
			matches, err = kind.search(ctx, sample)
		}
		switch {
		case err != nil:
			return nil, err
		case matches && kind.refusal != nil:
			return nil, fault.New(fault.ErrUnsupported, "%s %w", sample.File.Name(), kind.refusal)
		case matches:
			return kind, nil
		}
	}
	return nil, fault.New(fault.ErrInternal, "internal error: no format matches %s", sample.File.Name())
}

// sampleOf reads the start of a file. A gzipped one is the file inside it, unless its format does the inflating.
func sampleOf(ctx context.Context, place source.Location, n int64) (source.Location, *format.Sample, error) {
	head, size, err := place.File.ReadHead(ctx, n)
	if inner := source.GunzipHead(head); len(inner) > 0 && err == nil {
		kind, refusal := formatOf(ctx, &format.Sample{File: place.File, Head: inner, Size: int64(len(inner))}, false)
		if refusal != nil || !kind.textual {
			place = place.Gunzip()
			head, size, err = place.File.ReadHead(ctx, n)
		}
	}
	return place, &format.Sample{File: place.File, Head: head, Size: size}, err
}

// requireFormat returns the file of a table, which must be in the format of the first.
func requireFormat(ctx context.Context, place source.Location, want *fileFormat, first source.Location) (source.File, error) {
	place, sample, err := sampleOf(ctx, place, sniffBytes)
	if err != nil || sample.Size == 0 { // whether that is a table of no rows is for the format to say
		return place.File, err
	}
	kind, err := formatOf(ctx, sample, false)
	if err == nil && kind.name != want.name {
		return nil, fault.New(fault.ErrQuery, "%s is %s, but %s is not; the files of one table need the same format", first.Name, want.name, place.Name)
	}
	return place.File, err
}
