package ravel

import (
	"github.com/ravelsql/ravel/internal/meter"
	"github.com/ravelsql/ravel/stats"
)

func newProfile(q *meter.Query) *stats.Profile {
	totals, partitions := q.Partitions()
	profile := &stats.Profile{Wall: meter.Now() - q.Began, ChunksRead: totals.ChunksRead, BytesRead: totals.BytesRead}
	for _, o := range q.Operators {
		operator := stats.Operator{Name: o.Name}
		for _, lane := range o.Lanes {
			operator.Time, operator.Rows = operator.Time+lane.Time, operator.Rows+lane.Rows
		}
		profile.Operators, profile.ChunksTotal = append(profile.Operators, operator), profile.ChunksTotal+int64(o.ChunksTotal)
	}
	for _, p := range partitions {
		profile.Partitions = append(profile.Partitions, stats.Partition{Time: p.End - p.Start, Rows: p.Rows, BytesRead: p.BytesRead})
	}
	return profile
}
