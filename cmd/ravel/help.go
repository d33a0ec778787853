package main

import "strings"

const synopsis = `Ravel runs SQL on Zarr, NetCDF, GRIB and GeoTIFF. Each cell of a grid is a row.

Usage:
  ravel [flags] [SOURCE...] "SQL"   run the statements
  ravel [flags] [SOURCE...]         run standard input, or open a shell
  ravel pipe                        answer another program, in JSON and Arrow

A source is a path, a glob or a URL. As an argument it is named after its
file: air.nc is the table air.

Flags:
`

const examples = `
Examples:
  ravel air.nc
  ravel "DESCRIBE 'air.zarr'"
  ravel "SELECT lat, AVG(air) FROM 'air.zarr' GROUP BY lat ORDER BY lat"
  ravel -t era5='era5/*.nc' -f csv "SELECT time, MAX(t2m) FROM era5 GROUP BY time"
  ravel air.nc --param 2013-06-01 'SELECT AVG(air) FROM air WHERE time >= $1'
  ravel air.nc --option decode_times=false "SELECT MIN(time) FROM air"
  ravel air.nc -o mean.zarr "SELECT lat, lon, AVG(air) AS air FROM air GROUP BY ALL"
  ravel today.nc -o archive.zarr --append time "SELECT * FROM today"
  ravel air.nc -o series.png "SELECT time, AVG(air) FROM air GROUP BY time"
  ravel air.nc -f parquet < query.sql > result.parquet

The exit status is 0 for success, 1 for a failed query and 2 for wrong usage.
`

func (c *config) helpText() string {
	const switchValues = "[=true|false]" // which pflag prints after every switch
	flags := strings.ReplaceAll(c.flags.FlagUsagesWrapped(80), switchValues, strings.Repeat(" ", len(switchValues)))
	return synopsis + flags + examples
}
