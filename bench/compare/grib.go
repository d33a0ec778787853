package main

import "github.com/ravelsql/ravel/bench/compare/internal/report"

// gribScenarios take a mean over 200 fields of a quarter degree, against cfgrib and against CDO. Opening is part of the time.
func gribScenarios() (all []scenario) {
	for _, packing := range []string{"complex", "ccsds"} {
		for _, tool := range []string{"cfgrib", "cdo"} {
			traits := report.Traits{GRIB: packing + " " + tool}
			all = append(all, scenario{
				name: "grib_" + packing + "_" + tool, xarray: "grib_" + tool, tool: tool, traits: traits, noParquet: true,
				tables: tables{"forecast": packing + ".grib2"}, keys: []string{"latitude", "longitude"},
				sql: "SELECT latitude, longitude, AVG(t2m) AS mean FROM forecast GROUP BY ALL",
			})
		}
	}
	return all
}
