package main

import "github.com/ravelsql/ravel/bench/compare/internal/report"

// decoderScenarios store one field with each codec alone, so that the floor can be held against the best native library.
func decoderScenarios() (all []scenario) {
	for _, codec := range []string{"zstd", "zlib", "blosc", "lz4"} {
		all = append(all, scenario{
			name: "decode_" + codec, xarray: "zonal_mean", traits: report.Traits{Suite: report.Decoders}, skips: sqlPeers(),
			tables: tables{"era5": codec + ".zarr"}, keys: []string{"latitude"}, sql: zonalMeanSQL,
		})
	}
	return all
}
