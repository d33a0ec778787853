package export

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/output/rowfile"
)

// The formats that hold grids. Package rowfile names the others.
const (
	formatZarr    = "zarr"
	formatNetCDF  = "netcdf"
	formatNetCDF4 = "netcdf4"
	formatPNG     = "png"
	formatSVG     = "svg"
)

const formatNames = "zarr, netcdf, netcdf4, csv, json, jsonl, markdown, parquet, arrow, png or svg"

// The codecs that more than one format has.
const (
	codecNone = "none"
	codecGzip = "gzip"
	codecZstd = "zstd"
)

// usualLevel is that of deflate in NetCDF-4, as in xarray.
const usualLevel = 4

// suffixes are what the codec of a text format adds to a file's name.
var suffixes = map[string]string{codecGzip: ".gz", codecZstd: ".zst"}

// Complete checks the options for a path, which is "" for a stream, and returns them with their defaults and canonical names.
func (o Options) Complete(path string) (_ Options, err error) {
	path, suffixed := filepath.Clean(path), ""
	for codec, suffix := range suffixes {
		if strings.EqualFold(filepath.Ext(path), suffix) {
			path, suffixed = path[:len(path)-len(suffix)], codec
		}
	}
	if strings.EqualFold(cmp.Or(o.Format, strings.TrimPrefix(filepath.Ext(path), ".")), "tsv") {
		o.Format, o.Delimiter = string(rowfile.CSV), cmp.Or(o.Delimiter, "\t")
	}
	if o.Format == "" && o.Append != "" && filepath.Ext(path) == "" {
		o.Format = formatZarr
	}
	given := o.Format
	if o.Format, err = formatOf(path, given); err != nil {
		return o, err
	}
	switch {
	case o.isText():
		o.Codec = cmp.Or(o.Codec, suffixed)
	case suffixed != "" && given == "":
		return o, fault.New(fault.ErrQuery, "only text is written with %s after its name, not %s", suffixes[suffixed], o.Format)
	}
	if err := o.checkScope(); err != nil {
		return o, err
	}
	if o.Codec, err = o.codec(); err != nil {
		return o, err
	}
	return o.checkValues()
}

func (o Options) isOneOf(formats ...string) bool { return slices.Contains(formats, o.Format) }
func (o Options) isArrays() bool                 { return o.isOneOf(formatZarr, formatNetCDF, formatNetCDF4) }
func (o Options) gridded() bool                  { return o.isArrays() || o.isOneOf(formatPNG, formatSVG) }
func (o Options) isText() bool                   { return !o.gridded() && !rowfile.Format(o.Format).Binary() }

func formatOf(path, given string) (string, error) {
	name := strings.ToLower(given)
	rows, ok := rowfile.Named(name)
	if given == "" {
		name = strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	}
	// A file named .arrow has Arrow's file format, even if the format is given too.
	if byPath, known := rowfile.ForPath(path); given == "" || known && rows == rowfile.ArrowStream && byPath == rowfile.ArrowFile {
		rows, ok = byPath, known
	}
	switch {
	case ok:
		return string(rows), nil
	case name == "nc" || name == "cdf":
		return formatNetCDF, nil
	case name == "nc4":
		return formatNetCDF4, nil
	case Options{Format: name}.gridded():
		return name, nil
	case given != "":
		return "", fault.New(fault.ErrQuery, "there is no output format %q; choose %s", given, formatNames)
	default:
		return "", fault.New(fault.ErrQuery, "the name %s does not say which format to write; end it in .zarr, .nc, .nc4, .csv, .json, .jsonl, .md, .parquet, .arrow, .png or .svg, or give the format", path)
	}
}

// checkScope refuses an option that the format has no use for.
func (o Options) checkScope() error {
	isZarr, isCSV := o.isOneOf(formatZarr), o.isOneOf(string(rowfile.CSV))
	for _, option := range []struct {
		given, applies bool
		scope          string
	}{
		{o.ZarrVersion != 0, isZarr, "a Zarr version applies only to Zarr"},
		{o.Append != "", isZarr, "appending applies only to Zarr"},
		{len(o.Chunks) > 0, o.isOneOf(formatZarr, formatNetCDF4), "chunks apply only to Zarr and netcdf4"},
		{o.Codec != "", o.codecs() != nil, "a codec applies only to Zarr, netcdf4, Parquet and text"},
		{o.Level != 0, o.isOneOf(formatNetCDF4), "a level of compression applies only to netcdf4"},
		{len(o.Dims) > 0, o.gridded(), "dimensions apply only to grids and pictures"},
		{len(o.Attrs) > 0, o.gridded(), "attributes apply only to grids and pictures"},
		{o.Delimiter != "", isCSV, "a delimiter applies only to CSV"},
		{o.NoHeader, isCSV, "leaving out the header applies only to CSV"},
		{len(o.PartitionBy) > 0, !o.gridded(), "partitions apply only to tables"},
	} {
		if option.given && !option.applies {
			return fault.New(fault.ErrQuery, "%s, not to %s", option.scope, o.Format)
		}
	}
	if o.Append != "" && (o.Overwrite || o.ZarrVersion != 0 || o.Codec != "" || len(o.Chunks) > 0) {
		return fault.New(fault.ErrQuery, "appending keeps the store and follows its version, codecs and chunks; leave those options and overwrite out")
	}
	return nil
}

// codecs returns those that the format can be written with, the default first.
func (o Options) codecs() []string {
	switch {
	case o.isOneOf(formatZarr):
		return []string{codecZstd, "blosc", codecNone}
	case o.isOneOf(formatNetCDF4):
		return []string{"deflate", codecNone}
	case o.isOneOf(string(rowfile.Parquet)):
		return []string{"snappy", codecZstd, codecGzip, "lz4", codecNone}
	case o.isText():
		return []string{codecNone, codecGzip, codecZstd}
	default:
		return nil
	}
}

func (o Options) codec() (string, error) {
	aliases := map[string]string{"zstandard": codecZstd, "blosc-lz4": "blosc", "uncompressed": codecNone, "zlib": "deflate", "lz4_raw": "lz4"}
	name, known := strings.ToLower(o.Codec), o.codecs()
	switch name = cmp.Or(aliases[name], name); {
	case known == nil || slices.Contains(known, name):
		return name, nil
	case name == "":
		return known[0], nil
	default:
		return "", fault.New(fault.ErrQuery, "there is no codec %q to write %s with; choose one of %s", o.Codec, o.Format, strings.Join(known, ", "))
	}
}

func (o Options) checkValues() (Options, error) {
	switch {
	case o.ZarrVersion != 0 && o.ZarrVersion != 2 && o.ZarrVersion != 3:
		return o, fault.New(fault.ErrQuery, "the Zarr version is 2 or 3, not %d", o.ZarrVersion)
	case o.Level < 0 || o.Level > 9:
		return o, fault.New(fault.ErrQuery, "the level of compression is from 1 to 9, not %d", o.Level)
	case o.Level != 0 && o.Codec == codecNone:
		return o, fault.New(fault.ErrQuery, "a level of compression needs a codec other than none")
	case strings.ContainsAny(o.Delimiter, "\"\r\n"):
		return o, fault.New(fault.ErrQuery, "the delimiter cannot hold a quote or a line break")
	}
	for name, length := range o.Chunks {
		if length < 1 {
			return o, fault.New(fault.ErrQuery, "the chunk length of %s must be at least 1, not %d", name, length)
		}
	}
	if o.ZarrVersion = cmp.Or(o.ZarrVersion, 3); o.Codec != codecNone {
		o.Level = cmp.Or(o.Level, usualLevel)
	}
	return o, nil
}

// CompleteStream is Complete for output that goes to an io.Writer.
func (o Options) CompleteStream() (Options, error) {
	const streamed = "csv, json, jsonl, markdown, parquet or arrow"
	if o.Format == "" {
		return o, fault.New(fault.ErrQuery, "a stream has no name to tell its format by; give one of %s", streamed)
	}
	o, err := o.Complete("")
	if err == nil && (o.gridded() || len(o.PartitionBy) > 0) {
		err = fault.New(fault.ErrQuery, "grids and partitions need a path; a stream is one table, in %s", streamed)
	}
	return o, err
}
