package main

import "github.com/ravelsql/ravel/bench/compare/internal/report"

// gribScenarios take a mean over 200 fields of a quarter degree, against cfgrib and CDO. Opening is part of the time.
func gribScenarios() (all []scenario) {
	for _, packing := range []string{"complex", "ccsds"} {
		all = append(all, scenario{
			name: "grib_" + packing, xarray: "grib_mean", extension: "cfgrib", traits: report.Traits{Suite: report.GRIB}, skips: sqlPeers(),
			tables: tables{"forecast": packing + ".grib2"}, keys: []string{"latitude", "longitude"},
			sql: "SELECT latitude, longitude, AVG(t2m) AS mean FROM forecast GROUP BY ALL",
			cdo: cdoForm{operators: "-timmean $forecast", columns: `SELECT lat AS latitude, lon AS longitude, "2t" AS mean FROM result`},
		})
	}
	return all
}
