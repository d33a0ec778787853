package storage

import (
	"context"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/features"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

func isGeoJSON(s *format.Sample) bool   { return features.IsGeoJSON(firstOf(s, sniffBytes)) }
func isShapefile(s *format.Sample) bool { return features.IsShapefile(s.Head) }

func holdsShapefile(ctx context.Context, store source.Store) bool {
	bundles, _ := features.BundlesIn(ctx, store) // a zip is listed without reading
	return len(bundles) > 0
}

func openGeoJSON(ctx context.Context, places []source.Location, _ *settings.Settings) (*part.Set, error) {
	return features.OpenGeoJSON(ctx, filesOf(places))
}

func openShapefiles(ctx context.Context, places []source.Location, _ *settings.Settings) (*part.Set, error) {
	return openBundles(ctx, places, func(place source.Location) (features.Bundle, error) {
		return features.Bundle{Shapes: place.File, Beside: place.Beside}, nil
	})
}

func openZippedShapefiles(ctx context.Context, places []source.Location, _ *settings.Settings) (*part.Set, error) {
	return openBundles(ctx, places, func(place source.Location) (features.Bundle, error) {
		store, err := place.Unzip(ctx)
		if err != nil {
			return features.Bundle{}, err
		}
		bundles, err := features.BundlesIn(ctx, store)
		if err == nil && len(bundles) != 1 {
			err = fault.New(fault.ErrUnsupported, "%s has %d shapefiles at its top, not one; unzip it, and open one of them", place.Name, len(bundles))
		}
		if err != nil {
			return features.Bundle{}, err
		}
		return bundles[0], nil
	})
}

func openBundles(ctx context.Context, places []source.Location, bundleAt func(source.Location) (features.Bundle, error)) (*part.Set, error) {
	set := &part.Set{Format: features.Shapefile}
	for _, place := range places {
		bundle, err := bundleAt(place)
		if err != nil {
			return nil, err
		}
		one, warnings, err := features.OpenShapefile(ctx, bundle)
		if err != nil {
			return nil, err
		}
		set.Parts, set.Warnings = append(set.Parts, one), append(set.Warnings, warnings...)
	}
	return set, nil
}
