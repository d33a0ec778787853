package main

import (
	"slices"

	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// What some analyses cannot do without, in megabytes at scale 1.
const (
	wholeVariable = 404 // a daily variable, as float32
	dailyNormals  = 162 // a sum and a count for each cell and day of the year
)

const (
	everyTemperature = "SELECT tas FROM daily"
	alongTime        = "PARTITION BY lat, lon ORDER BY time"
	ninetieth        = "SELECT lat, lon, quantile_cont(tas, 0.9) AS p90 FROM daily GROUP BY lat, lon"
)

// analyses are the everyday work of climate science that is more than a scan and a sum.
func analyses() []scenario {
	all := slices.Concat(calendarAnalyses(), seriesAnalyses(), placeAnalyses(), forecastAnalyses())
	for i := range all {
		all[i].traits.Suite, all[i].skips = report.Analyses, []string{report.XarraySQL}
	}
	return all
}

func dailyMaps() tables { return tables{"daily": "daily.zarr"} }
func byCell() []string  { return []string{"lat", "lon"} }

// calendarAnalyses group days by their place in the calendar.
func calendarAnalyses() []scenario {
	years := tables{"daily": "years/*.nc"}
	const seasonOfMonth = "['DJF', 'MAM', 'JJA', 'SON'][month(time) % 12 // 3 + 1]"
	return []scenario{
		{
			name: "monthly_means", tables: years, keys: []string{"time", "lat", "lon"},
			sql: "SELECT date_trunc('month', time) AS time, lat, lon, AVG(tas) AS tas FROM daily GROUP BY ALL",
			cdo: cdoForm{operators: "-monmean -cat [ $daily ]", columns: "SELECT date_trunc('month', time) AS time, lat, lon, tas FROM result"},
		},
		{
			name: "seasonal_spread", tables: years, keys: []string{"season", "lat", "lon"},
			sql:     "SELECT season(time) AS season, lat, lon, stddev(tas) AS sd FROM daily GROUP BY ALL",
			peerSQL: "SELECT " + seasonOfMonth + " AS season, lat, lon, stddev(tas) AS sd FROM daily GROUP BY ALL",
			cdo:     cdoForm{operators: "-yseasstd1 -cat [ $daily ]", columns: "SELECT season(time) AS season, lat, lon, tas AS sd FROM result"},
		},
		{
			name: "daily_anomaly", traits: report.Traits{Holds: dailyNormals}, tables: dailyMaps(), keys: byCell(), needs: everyTemperature,
			sql: `WITH normals AS (SELECT lat, lon, dayofyear(time) AS day, AVG(tas) AS normal FROM daily GROUP BY ALL)
				SELECT d.lat, d.lon, stddev(d.tas - n.normal) AS sd
				FROM daily d JOIN normals n ON n.lat = d.lat AND n.lon = d.lon AND n.day = dayofyear(d.time) GROUP BY ALL`,
		},
		{
			name: "window_anomaly", xarray: "daily_anomaly", traits: report.Traits{Holds: dailyNormals}, tables: dailyMaps(), keys: byCell(),
			needs: everyTemperature,
			sql: `WITH departures AS (SELECT lat, lon, tas - AVG(tas) OVER (PARTITION BY lat, lon, dayofyear(time)) AS departure FROM daily)
				SELECT lat, lon, stddev(departure) AS sd FROM departures GROUP BY lat, lon`,
		},
	}
}

// seriesAnalyses take each cell's days together.
func seriesAnalyses() []scenario {
	series := tables{"daily": "series.zarr"}
	return []scenario{
		{name: "percentile_maps", xarray: "percentile", traits: report.Traits{Holds: wholeVariable}, tables: dailyMaps(), keys: byCell(), sql: ninetieth},
		{name: "percentile_series", xarray: "percentile", tables: series, keys: byCell(), sql: ninetieth},
		{
			name: "warm_days", traits: report.Traits{Holds: wholeVariable}, tables: dailyMaps(), keys: []string{"year", "lat"}, needs: everyTemperature,
			sql: `SELECT year(time) AS year, lat, COUNT(*) FILTER (WHERE tas > p90) AS n
				FROM daily JOIN (` + ninetieth + `) thresholds USING (lat, lon) GROUP BY ALL`,
		},
		{
			name: "rolling_sum", tables: dailyMaps(), keys: byCell(),
			sql: `WITH totals AS (SELECT lat, lon, SUM(pr) OVER (` + alongTime + ` ROWS 4 PRECEDING) AS five_days FROM daily)
				SELECT lat, lon, MAX(five_days) AS wettest FROM totals GROUP BY lat, lon`,
		},
		{
			name: "rolling_centred", tables: series, keys: byCell(),
			sql: `WITH means AS (SELECT lat, lon, AVG(tas) OVER (` + alongTime + ` ROWS BETWEEN 15 PRECEDING AND 15 FOLLOWING) AS mean FROM daily)
				SELECT lat, lon, MIN(mean) AS coldest FROM means GROUP BY lat, lon`,
		},
		{
			name: "dry_spell", tables: dailyMaps(), keys: byCell(),
			sql: `WITH numbered AS (SELECT lat, lon, pr, SUM(CASE WHEN pr >= 1 THEN 1 ELSE 0 END) OVER (` + alongTime + `) AS wet_so_far FROM daily),
				spells AS (SELECT lat, lon, COUNT(*) FILTER (WHERE pr < 1) AS days FROM numbered GROUP BY lat, lon, wet_so_far)
				SELECT lat, lon, MAX(days) AS n FROM spells GROUP BY lat, lon`,
		},
		{
			name: "trend", tables: dailyMaps(), keys: byCell(),
			sql: "SELECT lat, lon, regr_slope(tas, epoch(time) / 86400) AS slope FROM daily GROUP BY lat, lon",
		},
		{
			name: "teleconnection", tables: tables{"daily": "daily.zarr", "enso": "enso.csv"}, keys: byCell(), needs: everyTemperature,
			sql: "SELECT lat, lon, corr(tas, nino) AS r FROM daily JOIN enso ON daily.time = enso.time GROUP BY lat, lon",
		},
	}
}

// placeAnalyses pick cells or merge them.
func placeAnalyses() []scenario {
	return []scenario{
		{
			name: "stations", tables: tables{"daily": "daily.zarr", "sites": "sites.csv"}, keys: []string{"id"}, needs: everyTemperature,
			sql: "SELECT id, AVG(tas) AS mean FROM daily d JOIN sites s ON nearest(d.lat, s.lat) AND nearest(d.lon, s.lon) GROUP BY id",
			peerSQL: `SELECT id, AVG(tas) AS mean FROM daily d JOIN sites s
				ON d.lat = (FLOOR(s.lat / 1.25) + 0.5) * 1.25 AND d.lon = (FLOOR(s.lon / 1.875) + 0.5) * 1.875 GROUP BY id`,
		},
		{
			name: "coarsen", tables: dailyMaps(), keys: []string{"j", "i"},
			sql: `WITH blocks AS (SELECT time, FLOOR(lat / 5) AS j, FLOOR(lon / 7.5) AS i, AVG(tas) AS mean FROM daily GROUP BY ALL)
				SELECT j, i, MAX(mean) AS hottest FROM blocks GROUP BY j, i`,
		},
		{name: "wettest_days", tables: dailyMaps(), keys: []string{"pr"}, sql: "SELECT pr FROM daily ORDER BY pr DESC LIMIT 100"},
		{
			name: "curvilinear_box", tables: tables{"ocean": "seas.zarr"}, keys: []string{"time"},
			sql: `SELECT time, AVG(tos) AS sst FROM ocean
				WHERE nav_lon BETWEEN -170 AND -120 AND nav_lat BETWEEN -5 AND 5 GROUP BY time`,
			noFloor: true,
		},
	}
}

// forecastAnalyses work across members, steps, levels and neighbours.
func forecastAnalyses() []scenario {
	ensemble, levels := tables{"ensemble": "ensemble.zarr"}, tables{"levels": "levels.zarr"}
	const transport = `WITH fluxes AS (SELECT time, lat, lon, SUM(q * u) AS east, SUM(q * v) AS north FROM levels GROUP BY ALL) SELECT lat, lon, `
	return []scenario{
		{
			name: "ensemble_median", tables: ensemble, keys: []string{"step"},
			sql: `WITH cells AS (SELECT step, lat, lon, median(t2m) AS middle, stddev(t2m) AS sd FROM ensemble GROUP BY ALL)
				SELECT step, AVG(middle) AS median, AVG(sd) AS spread FROM cells GROUP BY step`,
		},
		{
			name: "deaccumulate", tables: ensemble, keys: byCell(),
			sql: `WITH steps AS (SELECT lat, lon, tp - lag(tp) OVER (PARTITION BY member, lat, lon ORDER BY step) AS rain FROM ensemble)
				SELECT lat, lon, MAX(rain) AS heaviest FROM steps GROUP BY lat, lon`,
		},
		{
			name: "vorticity", tables: levels, keys: []string{"time", "level"}, needs: "SELECT u, v FROM levels",
			sql: `WITH curls AS (
					SELECT time, level, (lead(v) OVER zonal - lag(v) OVER zonal) - (lead(u) OVER meridional - lag(u) OVER meridional) AS curl FROM levels
					WINDOW zonal AS (PARTITION BY time, level, lat ORDER BY lon), meridional AS (PARTITION BY time, level, lon ORDER BY lat))
				SELECT time, level, AVG(curl * curl) AS enstrophy FROM curls GROUP BY time, level`,
		},
		{
			name: "moisture_flux", tables: levels, keys: byCell(),
			sql:     transport + "AVG(hypot(east, north)) AS transport FROM fluxes GROUP BY lat, lon",
			peerSQL: transport + "AVG(sqrt(east * east + north * north)) AS transport FROM fluxes GROUP BY lat, lon",
		},
	}
}
