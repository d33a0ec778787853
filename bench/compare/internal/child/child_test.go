package child

import (
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	Serve()
	os.Exit(m.Run())
}

func air(sql string) Job {
	return Job{SQL: sql, Tables: map[string]string{"air": "../../../../examples/air.zarr"}, Threads: 2}
}

func TestAQueryRunsInAChild(t *testing.T) {
	sample, err := Run(t.Context(), air("SELECT AVG(air) FROM air"))
	if err != nil || sample.Batches != 1 || sample.ScanBatches == 0 || sample.HeapPeak == 0 {
		t.Errorf("got %+v, %v", sample, err)
	}
	if _, err := Run(t.Context(), air("SELECT nonsense FROM air")); err == nil || !strings.Contains(err.Error(), "nonsense") {
		t.Errorf("got %v, want the query's error", err)
	}
}

func TestTheFloorReadsWhatTheQueryNeeds(t *testing.T) {
	for where, rows := range map[string]int64{"true": 12 * 36 * 72, "lat IN (87.5, -2.5, -7.5)": 12 * 3 * 72, "false": 0} {
		job := air("SELECT AVG(air) FROM air WHERE " + where)
		job.Floor = true
		if sample, err := Run(t.Context(), job); err != nil || sample.Rows != rows || sample.Bytes != 2*rows {
			t.Errorf("%s: got %+v, %v, want %d rows", where, sample, err, rows)
		}
	}
}
