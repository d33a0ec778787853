// Package settings parses the options of a source, which users give as text.
package settings

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/cf"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/references/icechunk"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/delimited"
	"github.com/ravelsql/ravel/storage/netcdf"
)

// Settings are the options of one source.
type Settings struct {
	Decoding cf.Options
	Source   source.Options
	Table    delimited.Options

	// Consolidated allows a Zarr store's consolidated metadata to be used.
	Consolidated bool
	// Index allows the .idx or .index beside a remote GRIB file to be used.
	Index bool
	// Arrays names the arrays of a Zarr group that cannot be listed.
	Arrays []string
	// ConcatDim is the dimension along which a set of files is joined.
	ConcatDim string
	// Version picks a snapshot of an Icechunk repository. List asks for its branches, tags or history instead of its data.
	Version icechunk.Version
	List    string
	// Overview is the level of a GeoTIFF, where 0 is the full resolution.
	Overview uint

	// Cache and Fetched are where this version of the source keeps what it has read. The opener sets them.
	Cache   *cache.Owner
	Fetched *chunks.Fetched
	// Headers is set for the files of a set.
	Headers *netcdf.Headers
	// Resolver is the opener's, through which references are followed.
	Resolver *source.Resolver
	// Snapshots collects the ids of those that are opened.
	Snapshots *sync.Map
}

// fields returns where each setting goes. To add one, add a field and a line here.
func (s *Settings) fields() map[string]any {
	fields := map[string]any{
		"mask":         &s.Decoding.Mask,
		"scale":        &s.Decoding.Scale,
		"decode_times": &s.Decoding.Times,
		"valid_range":  &s.Decoding.ValidRange,

		"consolidated": &s.Consolidated,
		"index":        &s.Index,
		"arrays":       &s.Arrays,
		"concat_dim":   &s.ConcatDim,
		"overview":     &s.Overview,

		"branch":   &s.Version.Branch,
		"tag":      &s.Version.Tag,
		"snapshot": &s.Version.Snapshot,
		"list":     &s.List,

		"anonymous":           &s.Source.Anonymous,
		"endpoint":            &s.Source.Endpoint,
		"region":              &s.Source.Region,
		"profile":             &s.Source.Profile,
		"forbidden_is_absent": &s.Source.ForbiddenIsAbsent,
		"instance_metadata":   &s.Source.InstanceMetadata,
		"requester_pays":      &s.Source.RequesterPays,
		"billing_project":     &s.Source.BillingProject,
		"virtual_hosted":      &s.Source.VirtualHosted,
		"account":             &s.Source.Account,
		"token":               &s.Source.Token,
		"allow_references":    &s.Source.AllowReferences,
		"sign_references":     &s.Source.SignReferences,
	}
	for name, parse := range s.Table.Setters() {
		fields[name] = parse
	}
	return fields
}

// Default returns the settings of a source that is given none.
func Default() *Settings {
	return &Settings{Decoding: cf.Options{Mask: true, Scale: true, Times: true}, Consolidated: true, Index: true, Snapshots: new(sync.Map)}
}

// Parse returns the defaults, changed as given. Names may be in any letter case.
func Parse(given map[string]string) (*Settings, error) {
	s := Default()
	fields := s.fields()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		field, known := fields[strings.ToLower(name)]
		if !known {
			field = duckDBField(strings.ToLower(name), fields)
		}
		if field == nil {
			return nil, fault.New(fault.ErrQuery, "there is no source option %q; the options are %s",
				name, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if err := set(field, given[name]); err != nil {
			kind := fault.ErrQuery
			if errors.Is(err, errUnsupported) {
				kind = fault.ErrUnsupported
			}
			return nil, fault.New(kind, "the source option %s cannot be %q: %v", name, source.Redact(given[name]), err)
		}
	}
	return s, nil
}

func set(field any, text string) error {
	switch field := field.(type) {
	case func(string) error:
		return field(text)
	case *bool:
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "true", "yes", "on", "1":
			*field = true
		case "false", "no", "off", "0":
			*field = false
		default:
			return errors.New("it is true or false")
		}
	case *uint:
		n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
		if err != nil {
			return errors.New("it is a whole number from 0 up")
		}
		*field = uint(n)
	case *string:
		if *field = text; text == "" {
			return errors.New("it needs a value")
		}
	case *[]string:
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item == "" {
				return errors.New("it is a list of names, with commas between them")
			}
			*field = append(*field, item)
		}
	}
	return nil
}
