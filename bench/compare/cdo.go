package main

import (
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/ravelsql/ravel/bench/compare/internal/child"
	"github.com/ravelsql/ravel/bench/compare/internal/peer"
	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// decadeDays is the length of the analyses' series at scale 1.
const decadeDays = 3652

// cdoForm is a scenario as CDO does it.
type cdoForm struct {
	operators string // with $name for a table's files, and without the output file
	columns   string // a query that gives the output file, as the table result, the names and keys of the scenario's answer
	extras    tables // files that only CDO needs, named as the tables are
}

// cdoScenarios set CDO's operators against Ravel on a NetCDF file. Most repeat an analysis, whose own data is in Zarr.
func cdoScenarios() []scenario {
	onNetCDF := func(analysis, source string, form cdoForm) scenario {
		all := analyses()
		s := all[slices.IndexFunc(all, func(s scenario) bool { return s.name == analysis })]
		s.name, s.tables, s.cdo = analysis+"_netcdf", tables{"daily": source}, form
		return s
	}
	// CDO's normals are for each date, so after February they differ from those for each day of the year.
	anomaly := onNetCDF("daily_anomaly", "tas.nc", cdoForm{operators: "-timstd1 -ydaysub $daily -ydaymean $daily", columns: "SELECT lat, lon, tas AS sd FROM result"})
	anomaly.sql = `WITH normals AS (SELECT lat, lon, month(time) * 100 + day(time) AS date, AVG(tas) AS normal FROM daily GROUP BY ALL)
		SELECT d.lat, d.lon, stddev(d.tas - n.normal) AS sd
		FROM daily d JOIN normals n ON n.lat = d.lat AND n.lon = d.lon AND n.date = month(d.time) * 100 + day(d.time) GROUP BY ALL`
	all := []scenario{
		anomaly,
		onNetCDF("percentile_maps", "tas.nc", cdoForm{
			operators: "--percentile linear -timpctl,90 $daily -timmin $daily -timmax $daily", columns: "SELECT lat, lon, tas AS p90 FROM result",
		}),
		onNetCDF("rolling_sum", "pr.nc", cdoForm{operators: "-timmax -runsum,5 $daily", columns: "SELECT lat, lon, pr AS wettest FROM result"}),
		onNetCDF("dry_spell", "pr.nc", cdoForm{operators: "-eca_cdd $daily", columns: "SELECT lat, lon, consecutive_dry_days_index_per_time_period AS n FROM result"}),
		onNetCDF("trend", "tas.nc", cdoForm{operators: "-trend $daily intercept.nc", columns: "SELECT lat, lon, tas AS slope FROM result"}),
		{
			name: "field_mean_netcdf", tables: tables{"daily": "tas.nc"}, keys: []string{"time"}, needs: everyTemperature,
			sql: "SELECT time, weighted_avg(tas, cell_area(lat, lon)) AS mean FROM daily GROUP BY time",
			cdo: cdoForm{operators: "-fldmean $daily", columns: "SELECT time, tas AS mean FROM result"},
		},
	}
	for i := range all {
		all[i].traits, all[i].skips = report.Traits{}, pythonPeers()
	}
	return all
}

// cdoRunner returns a run of CDO's form of the scenario. Its OpenMP threads speed some operators and slow others,
// so the run that gives the answer tries one thread and then all, and the faster is kept.
func (t *trial) cdoRunner(ctx context.Context) runner {
	job := peer.CDOJob{
		Operators: t.cdo.operators, Tables: t.tables.under(t.data(t.Scale)), Output: filepath.Join(t.scratch, "result.nc"),
		Threads: 1, Timeout: t.timeout, Steps: int(math.Ceil(decadeDays * max(t.Scale, 1))),
	}
	maps.Copy(job.Tables, t.cdo.extras.under(t.data(t.Scale)))
	return func(answer string) (report.Sample, error) {
		defer os.Remove(job.Output)
		sample, err := t.cdoProgram.Run(ctx, job)
		if err != nil || answer == "" {
			return sample, err
		}
		_, err = child.Run(ctx, child.Job{SQL: t.cdo.columns, Tables: tables{"result": job.Output}, Threads: t.Threads, Answer: answer})
		if err != nil || t.Threads == 1 {
			return sample, err
		}
		threaded := job
		threaded.Threads, threaded.Timeout = t.Threads, sample.Latency
		if faster, err := t.cdoProgram.Run(ctx, threaded); err == nil {
			job.Threads, sample = t.Threads, faster
		}
		return sample, nil
	}
}
