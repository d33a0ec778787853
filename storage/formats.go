package storage

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/storage/geotiff"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/references/kerchunk"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/arrowipc"
	"github.com/ravelsql/ravel/storage/internal/tabular/delimited"
	"github.com/ravelsql/ravel/storage/internal/tabular/features"
	"github.com/ravelsql/ravel/storage/internal/tabular/parquet"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
	"github.com/ravelsql/ravel/storage/netcdf"
	"github.com/ravelsql/ravel/storage/zarr"
)

// fileFormat is a row of formats. It has openStore, or else a test and one of the last three.
type fileFormat struct {
	name string

	// openStore opens a folder or a zip. It returns a fault.ErrNotFound if that is not in the format.
	openStore func(context.Context, source.Store, *settings.Settings) (format.Container, error)

	// is recognises a file by its first bytes. search does so by reading further.
	is     func(*format.Sample) bool
	search func(context.Context, *format.Sample) (bool, error)

	openGrid  func(context.Context, *candidate) (format.Container, error)
	openTable func(context.Context, []source.Location, *settings.Settings) (*part.Set, error)
	refusal   error // which follows the file's name

	// textual is set for a table that is read from start to end, gzipped or not, and whose types are guessed.
	textual bool
}

// candidate is a file that has been recognised, with what opening it takes.
type candidate struct {
	*format.Sample
	place source.Location
	given *settings.Settings
}

var errWebPage = errors.New("is an HTML page, not data; a download may have failed or need a login")

// formats returns all that Ravel recognises. The first row that matches wins, and the last matches any file.
func formats() []fileFormat {
	listed.Do(func() { listed.rows = listFormats() })
	return listed.rows
}

// listed cannot be a sync.OnceValue, since opening a zip refers back to it.
var listed struct {
	sync.Once
	rows []fileFormat
}

func listFormats() []fileFormat {
	return []fileFormat{
		{name: "Zarr", openStore: openZarr},
		{name: "Icechunk", openStore: openIcechunk},
		{name: "Kerchunk in Parquet", openStore: openKerchunkParquet},
		{name: "NetCDF", is: netcdf.IsClassic, openGrid: openNetCDF},
		{name: "HDF5", is: magic("\x89HDF\r\n\x1a\n"), openGrid: openNetCDF},
		{name: "TIFF", is: magic("II*\x00", "MM\x00*", "II+\x00", "MM\x00+"), openGrid: openGeoTIFF},
		{name: "zip", is: magic("PK\x03\x04", "PK\x05\x06"), openGrid: openZip, openTable: openZippedShapefiles},
		{name: parquet.Format, is: binaryMagic("PAR1"), openTable: openParquet},
		{name: "encrypted Parquet", is: binaryMagic("PARE"), refusal: errors.New("is an encrypted Parquet file, which is not supported")},
		{name: arrowipc.Format, is: isArrow, openTable: openArrow},
		{name: features.Shapefile, is: isShapefile, openTable: openShapefiles},
		{name: features.GeoJSON, is: isGeoJSON, openTable: openGeoJSON},
		{name: kerchunk.Format, is: kerchunk.IsJSON, openGrid: openKerchunkJSON},
		{name: "GRIB", is: isGRIB, openGrid: openGRIB},
		{name: "HDF5 after a user block", search: netcdf.IsHDF5, openGrid: openNetCDF},
		{name: "nothing", is: isEmpty, refusal: errors.New("is empty")},
		{name: "HDF4", is: magic("\x0e\x03\x13\x01"), refusal: errors.New("is an HDF4 file, which is not supported; convert it to NetCDF-4")},
		{name: "bzip2", is: isBzip2, refusal: errors.New("is compressed with bzip2, which is not supported; unpack it first")},
		{name: "Zstandard", is: magic("\x28\xb5\x2f\xfd"), refusal: errors.New("is compressed with Zstandard, which is not supported for a whole file; unpack it first")},
		{name: "HTML", is: isHTML, refusal: errWebPage},
		{name: "XML", is: isXML, refusal: errors.New("is an XML document, not data; a download may have failed")},
		{name: "Git LFS", is: magic("version https://git-lfs"), refusal: errors.New("is a Git LFS pointer, not data; fetch it with git lfs pull")},
		{name: delimited.Format, is: magic(""), openTable: openCSV, textual: true},
	}
}

func openZarr(ctx context.Context, store source.Store, given *settings.Settings) (format.Container, error) {
	return zarr.Open(ctx, store, zarr.Options{IgnoreConsolidated: !given.Consolidated, Arrays: given.Arrays, Cache: given.Cache})
}

func openNetCDF(ctx context.Context, c *candidate) (format.Container, error) {
	return netcdf.OpenSample(ctx, c.Sample, c.given.Cache, c.given.Headers)
}

func openGeoTIFF(ctx context.Context, c *candidate) (format.Container, error) {
	return geotiff.Open(ctx, c.Sample, c.place.Beside, c.given)
}

// openZip returns no container for a zip of a table.
func openZip(ctx context.Context, c *candidate) (format.Container, error) {
	store, err := c.place.Unzip(ctx)
	if err != nil || holdsShapefile(ctx, store) {
		return nil, err
	}
	container, err := openStore(ctx, store, c.given)
	if !errors.Is(err, fault.ErrNotFound) {
		return container, err
	}
	if members := c.place.Members(store); len(members) > 0 {
		return nil, fault.New(fault.ErrUnsupported, "%s %w", c.place.Name, archive{members})
	}
	return nil, err
}

func openParquet(ctx context.Context, places []source.Location, given *settings.Settings) (*part.Set, error) {
	return parquet.Open(ctx, filesOf(places), given.Cache)
}

func openArrow(ctx context.Context, places []source.Location, given *settings.Settings) (*part.Set, error) {
	return arrowipc.Open(ctx, filesOf(places), given.Cache)
}

func openCSV(ctx context.Context, places []source.Location, given *settings.Settings) (*part.Set, error) {
	return delimited.Open(ctx, filesOf(places), &given.Table, given.Cache)
}

func magic(prefixes ...string) func(*format.Sample) bool {
	return func(s *format.Sample) bool { return s.Starts(prefixes...) }
}

// binaryMagic is for letters that could also start a header, which has only text after them.
func binaryMagic(prefix string) func(*format.Sample) bool {
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' && r != '\n' }
	return func(s *format.Sample) bool { return s.Starts(prefix) && bytes.ContainsFunc(firstOf(s, 16), isControl) }
}

// sniffBytes is how far into a file a signature is looked for.
const sniffBytes = 1 << 10

func firstOf(s *format.Sample, n int) []byte { return s.Head[:min(n, len(s.Head))] }

func isArrow(s *format.Sample) bool { return arrowipc.Starts(s.Head) }
func isEmpty(s *format.Sample) bool { return s.Size == 0 }
func isXML(s *format.Sample) bool   { return markup(s).Starts("<?xml") }

// isBzip2 looks past the digit for the size of a block.
func isBzip2(s *format.Sample) bool {
	return s.Starts("BZh") && bytes.HasPrefix(s.Head[min(4, len(s.Head)):], []byte("1AY&SY"))
}

func isHTML(s *format.Sample) bool {
	text := markup(s)
	return text.Starts("<") && bytes.Contains(text.Head, []byte("<html")) || text.Starts("<!doctype html", "<head", "<body")
}

// markup returns a file's start in lower case, without leading space.
func markup(s *format.Sample) *format.Sample {
	return &format.Sample{Head: bytes.ToLower(bytes.TrimSpace([]byte(text.Document(string(firstOf(s, sniffBytes))))))}
}
