package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// scenario is one query on one set of tables.
type scenario struct {
	name   string
	traits report.Traits
	tables tables
	sql    string
	keys   []string // the columns that tell the result's rows apart

	xarray    string // the query in queries.py, if it is not named as the scenario is
	peerSQL   string // if the SQL peers need help that Ravel does not get
	extension string // a package that xarray's query needs
	needs     string // a query that scans just the cells that sql needs, if its own scans do not show that

	cdo   cdoForm  // if CDO has the operators
	skips []string // the peers in Python that are not run

	anyRows bool // the query leaves open which rows it returns
	noFloor bool // no scan shows just the cells that the query needs
	remote  bool
}

func sqlPeers() []string    { return []string{report.XarraySQL, report.DuckDB} }
func pythonPeers() []string { return append(sqlPeers(), report.Xarray, report.Dask) }

// noParquet is what a scenario skips if its grid has too many cells to copy.
func noParquet() []string { return []string{report.DuckDB} }

// involves reports whether a peer has a form of the scenario.
func (s *scenario) involves(peer string) bool {
	switch peer {
	case report.CDO:
		return s.cdo.operators != ""
	case report.Native:
		return s.traits.Suite == report.Decoders
	}
	return !slices.Contains(s.skips, peer)
}

// tables are sources within the data folder, by name.
type tables map[string]string

// under returns the sources within a folder or a URL.
func (t tables) under(root string) map[string]string {
	sources := map[string]string{}
	for name, source := range t {
		sources[name] = root + "/" + source
	}
	return sources
}

// datasets returns the files and folders that hold the tables, and if asked, their Parquet copies.
func (s *scenario) datasets(copies bool) (names []string) {
	for _, source := range s.tables {
		name, _, _ := strings.Cut(source, "/")
		if names = append(names, name); copies && s.involves(report.DuckDB) && !strings.HasSuffix(name, ".csv") {
			names = append(names, name+".parquet")
		}
	}
	return slices.AppendSeq(names, maps.Values(s.cdo.extras))
}

// countColumn is the name that queries give to a count, which must match exactly.
const countColumn = "n"

const (
	zonalMeanSQL = "SELECT latitude, AVG(t2m) AS mean FROM era5 GROUP BY latitude"
	box          = "latitude BETWEEN 25 AND 50 AND longitude BETWEEN 235 AND 290"
	climatology  = `SELECT latitude, longitude, date_part('hour', time) AS hour, AVG(t2m) AS mean
		FROM era5 WHERE ` + box + ` GROUP BY latitude, longitude, date_part('hour', time)`
	anomalyJoin = `WITH clim AS (` + climatology + `)
		SELECT a.time, AVG(ABS(a.t2m - c.mean)) AS mean FROM era5 a JOIN clim c
		ON a.latitude = c.latitude AND a.longitude = c.longitude AND date_part('hour', a.time) = c.hour`
	regionJoin = `SELECT r.region, AVG(a.t2m) AS mean FROM era5 a JOIN regions r
		ON a.latitude BETWEEN r.lat_min AND r.lat_max AND a.longitude BETWEEN r.lon_min AND r.lon_max`
	tile = `SELECT AVG("CMI_C13") AS mean FROM goes
		WHERE t = TIMESTAMP '2024-03-31 05:20:00' AND y BETWEEN 2938 AND 3163 AND x BETWEEN 2260 AND 2485`
)

func allScenarios() []scenario {
	local := slices.Concat(scans(), analyses(), cdoScenarios(), decoderScenarios(), earthScenarios(), gribScenarios(), openings(), manyParts("chunks", "chunks.zarr"), []scenario{
		{
			name: "sparse_scan", traits: report.Traits{WholeCompressed: true}, tables: tables{"sparse": "sparse.zarr"}, keys: []string{"time"},
			sql: "SELECT time, COUNT(t2m) AS n, AVG(t2m) AS mean FROM sparse GROUP BY time",
		},
		cogScenario(),
		{name: "stream_rows", tables: tables{"truth": "truth.zarr"}, sql: "SELECT * FROM truth", keys: []string{"time", "latitude", "longitude"}},
	})
	// The files come last because the peers take longest over them.
	return slices.Concat(local, throughS3(local, "zonal_mean", "point_series", "goes_tile", "chunks_projected"), manyParts("files", "files/*.nc"))
}

// scans are the reductions, selections and joins in which reading is most of the work.
func scans() []scenario {
	synth, era5 := tables{"synth": "synth.zarr"}, tables{"era5": "era5.zarr"}
	large, whole := report.Traits{Large: true}, report.Traits{Large: true, WholeCompressed: true}
	zonalMean := func(suffix, source string, traits report.Traits) scenario {
		return scenario{
			name: "zonal_mean" + suffix, xarray: "zonal_mean", traits: traits, tables: tables{"era5": source}, keys: []string{"latitude"},
			sql: zonalMeanSQL,
		}
	}
	all := []scenario{
		{name: "full_scan", traits: large, tables: synth, sql: "SELECT AVG(v) AS mean FROM synth"},
		{name: "pruned_scan", tables: synth, sql: "SELECT AVG(v) AS mean FROM synth WHERE time < TIMESTAMP '2020-02-10'"},
		{name: "group_by_cell", traits: large, tables: synth, keys: []string{"lat", "lon"}, sql: "SELECT lat, lon, AVG(v) AS mean FROM synth GROUP BY lat, lon"},
		zonalMean("", "era5.zarr", whole),
		zonalMean("_sharded", "sharded.zarr", whole),
		zonalMean("_netcdf4", "era5_deflate.nc", whole),
		zonalMean("_classic", "era5_classic.nc", large),
		{name: "climatology", tables: era5, keys: []string{"latitude", "longitude", "hour"}, sql: climatology},
		{
			name: "weighted_mean", traits: whole, tables: era5, keys: []string{"time"},
			sql: `SELECT time, SUM(sst * COS(RADIANS(latitude))) / SUM(COS(RADIANS(latitude))) AS mean
				FROM era5 WHERE sst IS NOT NULL GROUP BY time`,
		},
		{name: "value_filter", traits: whole, tables: era5, sql: "SELECT COUNT(*) AS n FROM era5 WHERE t2m > 300"},
		{name: "histogram", traits: whole, tables: era5, keys: []string{"bin"}, sql: "SELECT FLOOR(t2m) AS bin, COUNT(*) AS n FROM era5 GROUP BY FLOOR(t2m)"},
		{name: "point_series", tables: era5, keys: []string{"time"}, sql: "SELECT time, t2m FROM era5 WHERE latitude = 40.75 AND longitude = 286"},
		{
			name: "ndvi", traits: whole, tables: tables{"scene": "scene.zarr"}, keys: []string{"y"},
			sql: "SELECT y, AVG((nir - red) / (nir + red)) AS ndvi FROM scene GROUP BY y",
		},
		{
			name: "anomaly", tables: era5, keys: []string{"time"},
			sql:     anomalyJoin + " GROUP BY a.time",
			peerSQL: anomalyJoin + " WHERE a.latitude BETWEEN 25 AND 50 AND a.longitude BETWEEN 235 AND 290 GROUP BY a.time",
			needs:   "SELECT t2m FROM era5 WHERE " + box,
		},
		{
			name: "forecast_skill", tables: tables{"forecast": "forecast.zarr", "truth": "truth.zarr"}, keys: []string{"model", "lead"},
			sql: `SELECT f.model, f.prediction_timedelta AS lead, SQRT(AVG(POWER(f.t2m - e.t2m, 2))) AS rmse
				FROM forecast f JOIN truth e
				ON e.time = f.time + f.prediction_timedelta AND e.latitude = f.latitude AND e.longitude = f.longitude
				GROUP BY f.model, f.prediction_timedelta`,
			needs: "SELECT t2m FROM forecast",
		},
		{
			name: "region_means", tables: tables{"era5": "era5.zarr", "regions": "regions.csv"}, keys: []string{"region"},
			sql:     regionJoin + " GROUP BY r.region",
			peerSQL: regionJoin + " WHERE a.latitude BETWEEN -30 AND 80 GROUP BY r.region",
			needs:   "SELECT t2m FROM era5 WHERE latitude BETWEEN -30 AND -20 OR latitude BETWEEN -10 AND 55 OR latitude BETWEEN 65 AND 80",
		},
		{name: "goes_tile", tables: tables{"goes": "goes.zarr"}, sql: tile, skips: noParquet()},
	}
	for i := range all {
		all[i].traits.Suite = report.Scans
	}
	return all
}

// openings read one chunk of stores that have more and more of them.
func openings() (all []scenario) {
	for _, name := range []string{"open_1k", "open_100k", "open_59m"} {
		all = append(all, scenario{name: name, xarray: "goes_tile", tables: tables{"goes": name + ".zarr"}, sql: tile, skips: noParquet()})
	}
	return all
}

// manyParts are scans of 5 million rows in 2,000 parts.
func manyParts(kind, source string) (all []scenario) {
	for _, scan := range [][2]string{
		{"whole", "SELECT * FROM parts"},
		{"projected", "SELECT a FROM parts"},
		{"filtered", "SELECT * FROM parts WHERE a > 0.875"},
		{"pruned", "SELECT * FROM parts WHERE time = TIMESTAMP '2020-01-01 05:00:00'"},
		{"limit", "SELECT * FROM parts LIMIT 1000"},
	} {
		all = append(all, scenario{
			name: kind + "_" + scan[0], xarray: scan[0], tables: tables{"parts": source}, sql: scan[1],
			keys: []string{"time", "y", "x"}, anyRows: scan[0] == "limit",
		})
	}
	return all
}

func throughS3(local []scenario, names ...string) (all []scenario) {
	for _, s := range local {
		if slices.Contains(names, s.name) {
			s.name, s.xarray, s.traits, s.remote = "s3_"+s.name, cmp.Or(s.xarray, s.name), report.Traits{}, true
			all = append(all, s)
		}
	}
	return all
}

func scenarioNames() (names []string) {
	for _, s := range allScenarios() {
		names = append(names, s.name)
	}
	return names
}
