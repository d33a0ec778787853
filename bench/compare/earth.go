package main

import "github.com/ravelsql/ravel/bench/compare/internal/report"

// earthScenarios are set against the tool that the field uses for each. Weights are part of the time.
func earthScenarios() []scenario {
	const everyCell = "SELECT t2m FROM era5"
	all := []scenario{
		{
			name: "country_means", extension: "regionmask", tables: tables{"era5": "era5.zarr", "countries": "countries.geojson"}, keys: []string{"name", "time"},
			// regionmask moves each cell a hair to the south-west, so that one on a border is in one country.
			sql: `SELECT ADMIN AS name, time, AVG(t2m) AS mean FROM era5 JOIN countries
				ON ST_Contains(geom, ST_Point(longitude - 1e-8, GREATEST(latitude - 1e-10, -90 + 1e-10))) GROUP BY ALL`,
			needs: everyCell,
		},
		{
			name: "stations_bilinear", extension: "scipy", tables: tables{"era5": "era5.zarr", "stations": "stations_10k.csv"}, keys: []string{"id", "time"},
			sql: "SELECT id, time, t2m FROM interpolate(era5, stations)", needs: everyCell,
		},
		{
			name: "regrid_conservative", skips: pythonPeers(), tables: tables{"era5": "global.nc"}, keys: []string{"time", "latitude", "longitude"},
			sql: "SELECT time, latitude, longitude, t2m FROM regrid(era5, 1, method = 'conservative')", needs: everyCell,
			cdo: cdoForm{
				operators: "-remapcon,$target $era5", extras: tables{"target": "one_degree.txt"},
				columns: "SELECT time, latitude, longitude, t2m FROM result",
			},
		},
		{
			name: "nearest_curvilinear", extension: "scipy", tables: tables{"ocean": "ocean.zarr", "stations": "stations_2k.csv"}, keys: []string{"id", "time"},
			sql: "SELECT id, time, tos FROM ocean JOIN stations ON nearest(nav_lat, nav_lon, lat, lon)", needs: "SELECT tos FROM ocean",
		},
	}
	for i := range all {
		all[i].traits.Suite, all[i].skips = report.Earth, append(all[i].skips, sqlPeers()...)
	}
	return all
}
