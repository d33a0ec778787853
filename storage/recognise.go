package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf"
	"github.com/ravelsql/ravel/storage/zarr"
)

// sniffBytes is enough to tell every format that is recognised.
const sniffBytes = 1 << 10

// errNotAGrid is in the error of a file whose content says nothing of what it is.
var errNotAGrid = errors.New("is not a Zarr store, a NetCDF file or an HDF5 file")

func notAGrid(place source.Location) error {
	return fault.New(fault.ErrUnsupported, "%s %w", place.Name, errNotAGrid)
}

// openContainer recognises a store or a file by its content.
func openContainer(ctx context.Context, place source.Location, given *settings.Settings) (format.Container, error) {
	options := zarr.Options{IgnoreConsolidated: !given.Consolidated, Arrays: given.Arrays}
	asStore := func() (format.Container, error) { return zarr.Open(ctx, place.Store, options) }
	asFile := func() (format.Container, error) { return openFile(ctx, place, options) }
	switch place.Kind {
	case source.KindFolder:
		container, err := asStore()
		return container, suggestGlob(ctx, place, err)
	case source.KindFile:
		return asFile()
	}
	// Only a request tells what a URL is. Its name just says which to try first.
	likely, other := asFile, asStore
	if extension := path.Ext(place.Name); extension == "" || strings.EqualFold(extension, ".zarr") {
		likely, other = asStore, asFile
	}
	container, err := likely()
	if !isMiss(err) {
		return container, err
	}
	container, otherErr := other()
	if !isMiss(otherErr) || errors.Is(err, fault.ErrNotFound) && errors.Is(otherErr, errNotAGrid) {
		return container, otherErr
	}
	return nil, err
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

func openFile(ctx context.Context, place source.Location, options zarr.Options) (container format.Container, err error) {
	container, err = netcdf.Open(ctx, place.File)
	if !errors.Is(err, fault.ErrUnsupported) {
		return container, err
	}
	defer place.File.Release()
	head, _, headErr := place.File.ReadHead(ctx, sniffBytes)
	switch {
	case headErr != nil:
		return nil, headErr
	case hasPrefix(head, "CDF\x01", "CDF\x02", "CDF\x05", "\x89HDF"):
		return nil, err
	case hasPrefix(head, "PK\x03\x04", "PK\x05\x06"):
		store, err := place.Unzip(ctx)
		if err != nil {
			return nil, err
		}
		return zarr.Open(ctx, store, options)
	}
	if what := lookalike(head); what != nil {
		return nil, fault.New(fault.ErrUnsupported, "%s %w", place.Name, what)
	}
	return nil, notAGrid(place)
}

var errWebPage = errors.New("is an HTML page, not data; a download may have failed or need a login")

// lookalike says what a file is that is often mistaken for NetCDF, or returns nil.
func lookalike(head []byte) error {
	text := bytes.ToLower(bytes.TrimLeft(head, "\ufeff \t\r\n"))
	switch {
	case len(head) == 0:
		return errors.New("is empty")
	case isGRIB(head):
		return errors.New("is a GRIB file, which is not supported; convert it to NetCDF or Zarr")
	case hasPrefix(head, "\x0e\x03\x13\x01"):
		return errors.New("is an HDF4 file, which is not supported; convert it to NetCDF-4")
	case hasPrefix(head, "II*\x00", "MM\x00*", "II+\x00", "MM\x00+"):
		return errors.New("is a TIFF file, which is not supported; convert it to NetCDF or Zarr")
	case hasPrefix(text, "<") && (bytes.Contains(text, []byte("<html")) || hasPrefix(text, "<!doctype html", "<head", "<body")):
		return errWebPage
	case hasPrefix(text, "<?xml"):
		return errors.New("is an XML document, not data; a download may have failed")
	case hasPrefix(head, "version https://git-lfs"):
		return errors.New("is a Git LFS pointer, not data; fetch it with git lfs pull")
	}
	return nil
}

// isGRIB allows for a bulletin's header before the message, whose eighth byte is the edition.
func isGRIB(head []byte) bool {
	_, rest, found := bytes.Cut(head, []byte("GRIB"))
	return found && len(rest) >= 4 && (rest[3] == 1 || rest[3] == 2)
}

func hasPrefix(data []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if bytes.HasPrefix(data, []byte(prefix)) {
			return true
		}
	}
	return false
}
