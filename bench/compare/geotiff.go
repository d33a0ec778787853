package main

import "github.com/ravelsql/ravel/bench/compare/internal/report"

// cogScenario is NDVI over two bands of a Sentinel-2 scene, each a file, against rioxarray.
func cogScenario() scenario {
	return scenario{
		name: "ndvi_cog", extension: "rioxarray", traits: report.Traits{Suite: report.GeoTIFF}, skips: sqlPeers(),
		tables: tables{"red": "cogs/red.tif", "nir": "cogs/nir.tif"}, keys: []string{"y"},
		sql:   "SELECT y, AVG((nir.band_1 - red.band_1) / (nir.band_1 + red.band_1)) AS ndvi FROM red JOIN nir USING (y, x) GROUP BY y",
		needs: "SELECT band_1 FROM red UNION ALL SELECT band_1 FROM nir",
	}
}
