package export

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/output/export/zarr"
	"github.com/ravelsql/ravel/internal/output/rowfile"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// Options are those of ravel.ExportOptions, field for field.
type Options struct {
	Format      string
	Dims        []string
	Overwrite   bool
	ZarrVersion int
	Codec       string
	Chunks      map[string]int
	Verbatim    bool
}

// The formats that hold grids. Package rowfile names the others.
const (
	formatZarr   = "zarr"
	formatNetCDF = "netcdf"
	formatPNG    = "png"
	formatSVG    = "svg"
)

const formatNames = "zarr, netcdf, csv, json, jsonl, markdown, parquet, arrow, png or svg"

// Set takes one of COPY's options.
func (o *Options) Set(option ast.Option) (err error) {
	// A list may be in parentheses, or in one string with commas.
	var values []string
	for value := range strings.FieldsFuncSeq(strings.Join(option.Values, ","), func(r rune) bool { return r == ',' }) {
		values = append(values, strings.TrimSpace(value))
	}
	text := strings.Join(values, ",")
	switch option.Name {
	case "overwrite":
		o.Overwrite, err = parseFlag(option.Name, text)
		return err
	case "verbatim":
		o.Verbatim, err = parseFlag(option.Name, text)
		return err
	case "header": // other databases need it, so scripts have it
		header, err := parseFlag(option.Name, text)
		if err == nil && !header {
			err = fault.New(fault.ErrUnsupported, "writing without a header is not supported")
		}
		return err
	case "format":
		o.Format = text
	case "dims":
		o.Dims = values
	case "codec", "compression":
		o.Codec = text
	case "zarr_version":
		if o.ZarrVersion, err = strconv.Atoi(text); err != nil || o.ZarrVersion == 0 {
			return fault.New(fault.ErrQuery, "the Zarr version is 2 or 3, not %q", text)
		}
	case "chunks":
		o.Chunks, err = parseChunks(values)
	default:
		known := []string{"format", "dims", "overwrite", "zarr_version", "codec", "chunks", "verbatim"}
		return fault.New(fault.ErrQuery, "there is no output option %q%s", option.Name, suggest.HintOrList(option.Name, "options", known))
	}
	if text == "" {
		return fault.New(fault.ErrQuery, "the option %s needs a value", option.Name)
	}
	return err
}

func parseFlag(name, text string) (bool, error) {
	if text == "" {
		return true, nil
	}
	flag, err := strconv.ParseBool(text)
	if err != nil {
		return false, fault.New(fault.ErrQuery, "the option %s is true or false, not %q", name, text)
	}
	return flag, nil
}

func parseChunks(items []string) (map[string]int, error) {
	chunks := map[string]int{}
	for _, item := range items {
		name, length, _ := strings.Cut(item, "=")
		n, err := strconv.Atoi(strings.TrimSpace(length))
		if err != nil {
			return nil, fault.New(fault.ErrQuery, "chunks are given as in 'time=24,lat=100', not as %q", item)
		}
		chunks[strings.TrimSpace(name)] = n
	}
	return chunks, nil
}

// Complete checks the options for a path, and returns them with their defaults and canonical names.
func (o Options) Complete(path string) (_ Options, err error) {
	if o.Format, err = formatOf(path, o.Format); err != nil {
		return o, err
	}
	switch {
	case o.Format == formatZarr:
		return o.completeZarr()
	case o.ZarrVersion != 0 || o.Codec != "" || len(o.Chunks) > 0:
		return o, fault.New(fault.ErrQuery, "a Zarr version, a codec and chunks apply only to Zarr, not to %s", o.Format)
	case len(o.Dims) > 0 && !o.gridded():
		return o, fault.New(fault.ErrQuery, "dimensions apply only to grids and pictures, not to %s", o.Format)
	default:
		return o, nil
	}
}

func (o Options) gridded() bool {
	return slices.Contains([]string{formatZarr, formatNetCDF, formatPNG, formatSVG}, o.Format)
}

func formatOf(path, given string) (string, error) {
	name := strings.ToLower(given)
	rows, ok := rowfile.Named(name)
	if given == "" {
		name = strings.ToLower(strings.TrimPrefix(filepath.Ext(filepath.Clean(path)), "."))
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
	case Options{Format: name}.gridded():
		return name, nil
	case given != "":
		return "", fault.New(fault.ErrQuery, "there is no output format %q; choose %s", given, formatNames)
	default:
		return "", fault.New(fault.ErrQuery, "the name %s does not say which format to write; end it in .zarr, .nc, .csv, .json, .jsonl, .md, .parquet, .arrow, .png or .svg, or give the format", path)
	}
}

func (o Options) completeZarr() (Options, error) {
	switch strings.ToLower(o.Codec) {
	case "", "zstd", "zstandard":
		o.Codec = string(zarr.Zstd)
	case "blosc", "blosc-lz4":
		o.Codec = string(zarr.Blosc)
	case "none", "uncompressed":
		o.Codec = string(zarr.None)
	default:
		return o, fault.New(fault.ErrQuery, "there is no codec %q to write; choose zstd, blosc or none", o.Codec)
	}
	if o.ZarrVersion == 0 {
		o.ZarrVersion = 3
	}
	if o.ZarrVersion != 2 && o.ZarrVersion != 3 {
		return o, fault.New(fault.ErrQuery, "the Zarr version is 2 or 3, not %d", o.ZarrVersion)
	}
	for name, length := range o.Chunks {
		if length < 1 {
			return o, fault.New(fault.ErrQuery, "the chunk length of %s must be at least 1, not %d", name, length)
		}
	}
	return o, nil
}
