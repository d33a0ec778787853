package child

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/bench/compare/internal/report"
)

// query does what an embedding program would: it registers the sources, and takes every batch of the result.
func query(ctx context.Context, job Job, sample *report.Sample) error {
	began := time.Now()
	engine := ravel.New(ravel.Options{Threads: job.Threads})
	defer engine.Close()
	var options []ravel.SourceOption
	for name, value := range job.Settings {
		options = append(options, ravel.WithSetting(name, value))
	}
	for name, source := range job.Tables {
		if err := engine.Register(ctx, name, source, options...); err != nil {
			return err
		}
	}
	result, err := engine.Query(ctx, job.SQL)
	if err != nil {
		return err
	}
	defer result.Release()
	if job.Answer != "" {
		return save(result, job.Answer)
	}
	for result.Next() {
		sample.Batches++
	}
	sample.InProcess = time.Since(began)
	for _, operator := range result.Profile().Operators {
		if operator.Scan != nil {
			sample.ScanBatches += operator.Batches
		}
	}
	return result.Err()
}

func save(result *ravel.Result, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	stream := ipc.NewWriter(file, ipc.WithSchema(result.Schema()))
	for err == nil && result.Next() {
		err = stream.Write(result.RecordBatch())
	}
	return errors.Join(err, result.Err(), stream.Close(), file.Close())
}
