package storage

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Redact returns a location without the parts of a URL that can hold a secret.
func Redact(location string) string {
	if base, group, found := cutGroup(location); found {
		return source.Redact(base) + "#" + group
	}
	return source.Redact(location)
}

func isURL(location string) bool { return strings.Contains(location, "://") }

// cutGroup splits SOURCE#a/b. In a URL, a # that an @ or a ? follows may be part of a secret.
func cutGroup(location string) (base, group string, found bool) {
	i := strings.LastIndexByte(location, '#')
	if i < 0 || isURL(location) && strings.ContainsAny(location[i:], "@?") {
		return location, "", false
	}
	return location[:i], location[i+1:], true
}

// resolveAll is resolve for each of a request's locations in turn.
func (o *Opener) resolveAll(ctx context.Context, request Request, options source.Options) ([]source.Location, string, error) {
	all, group, err := o.resolve(ctx, request.Location, options)
	if err != nil {
		return nil, "", err
	}
	for _, location := range request.More {
		places, own, err := o.resolve(ctx, location, options)
		switch {
		case err != nil:
			return nil, "", err
		case own != group || places[0].Store.Remote() != all[0].Store.Remote():
			return nil, "", fault.New(fault.ErrUnsupported, "the sources of one list must be all local or all remote, and name the same #group, unlike %s and %s",
				Redact(request.Location), Redact(location))
		}
		all = append(all, places...)
	}
	return withoutSidecars(all), group, nil
}

// sidecars matches the name of a file that goes with a GRIB or a TIFF file. What is left is that file's name, or its stem.
var sidecars = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(\.idx|\.index|\.aux\.xml|\.ovr|\.msk|\.tfw|\.tifw|\.wld)$`)
})

// withoutSidecars leaves out the indexes and the like that a pattern has matched beside their own files.
func withoutSidecars(places []source.Location) []source.Location {
	if len(places) == 1 {
		return places
	}
	names := make(map[string]bool, len(places))
	for _, place := range places {
		names[place.Name] = true
	}
	return slices.DeleteFunc(places, func(place source.Location) bool {
		owner := sidecars().ReplaceAllString(place.Name, "")
		isThere := func(extension string) bool { return names[owner+extension] }
		if owner == place.Name {
			return false
		}
		isHashed := strings.HasSuffix(place.Name, ".idx") && names[strings.TrimSuffix(owner, filepath.Ext(owner))] // as cfgrib's are
		return isHashed || slices.ContainsFunc([]string{"", ".grib", ".grib2", ".grb", ".grb2", ".tif", ".tiff"}, isThere)
	})
}

// resolve returns what a location names, and the group in it. A path that exists as written wins.
func (o *Opener) resolve(ctx context.Context, location string, options source.Options) ([]source.Location, string, error) {
	base, group, found := cutGroup(location)
	if found && !isURL(location) {
		if places, err := o.resolver.Resolve(ctx, location, options); !errors.Is(err, fault.ErrNotFound) {
			return places, "", err
		}
	}
	places, err := o.resolver.Resolve(ctx, base, options)
	return places, group, err
}

// localPaths returns the absolute paths of places on disk.
func localPaths(places []source.Location, dir string) []string {
	paths := make([]string, len(places))
	for i, place := range places {
		if paths[i] = filepath.Clean(place.Name); !filepath.IsAbs(paths[i]) {
			paths[i] = filepath.Join(dir, place.Name)
		}
	}
	return paths
}
