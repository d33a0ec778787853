// Package index lists the fields of a remote file from the inventory beside it: NCEP's .idx or ECMWF's .index.
//
// An inventory says less than a header does, and in words. So each line is taken as a few phrases, each of
// which settles a part of the field's product. Where a phrase is not understood, one message that has it is
// read as an example for the others. The grid is that of the first message. Whoever decodes a field checks
// its header against what was made of its line.
package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/grib/internal/message"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// requests is how many examples are read at once.
const requests = 16

// line is one field of an inventory.
type line struct {
	offset  int64
	ordinal int
	phrases []phrase
}

// phrase is words that settle a part of a product.
type phrase struct {
	// words is "" if they are understood, and otherwise the same wherever one example serves.
	words  string
	settle func(p, example *message.Product)
}

// Read returns the fields that the first usable index lists. It returns none if the file should be scanned instead.
func Read(ctx context.Context, file *format.Sample, indexes []source.File) (fields []*message.Field, warnings []string, err error) {
	if int64(len(file.Head)) == file.Size {
		return nil, nil, nil
	}
	for _, index := range indexes {
		text, err := index.ReadAll(ctx, nil, limits.MetadataBytes)
		if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrPermission) {
			continue
		}
		if err == nil {
			fields, err = list(ctx, file, text)
		}
		if err == nil || ctx.Err() != nil {
			return fields, warnings, err
		}
		warnings = append(warnings, fmt.Sprintf("%s is not used: %v", index.Name(), err))
	}
	return nil, warnings, nil
}

func list(ctx context.Context, file *format.Sample, text []byte) ([]*message.Field, error) {
	parse := parseNCEP
	if bytes.HasPrefix(text, []byte("{")) {
		parse = parseECMWF
	}
	if bytes.Count(text, []byte("\n")) > limits.Fields {
		return nil, fmt.Errorf("it has more than %d lines", limits.Fields)
	}
	lines, err := parse(text)
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 || lines[0].offset != int64(message.Start(file.Head)) || lines[len(lines)-1].offset >= file.Size {
		return nil, errMisfit
	}
	examples, read, err := readExamples(ctx, file, lines)
	if err != nil {
		return nil, err
	}
	first, last := read[0], read[len(lines)-1]
	rest := message.NewScanner(file)
	if end, err := rest.Next(ctx, last.Message.End()); err != nil || end != file.Size || rest.Warnings != nil {
		return nil, errMisfit
	}
	fields, end := make([]*message.Field, len(lines)), last.Message.End()
	for i, l := range slices.Backward(lines) {
		f := &message.Field{Product: first.Product, Grid: first.Grid, Message: message.Span{Offset: l.offset, Length: end - l.offset}, Ordinal: l.ordinal}
		for _, phrase := range l.phrases {
			phrase.settle(&f.Product, &read[examples[phrase.words]].Product)
		}
		if own := read[i]; f.Message.Length <= 0 || own != nil && (own.Unsupported != nil || own.Product != f.Product || own.Grid.Key() != f.Grid.Key()) {
			return nil, errMisfit
		}
		if fields[i] = f; l.ordinal == 0 {
			end = l.offset
		}
	}
	return fields, nil
}

var errMisfit = errors.New("it does not describe the file's messages")

// readExamples reads the headers of the first and last lines, and of the first with each phrase that is not understood.
// It returns the line for each phrase's words, and the field of each line that was read.
func readExamples(ctx context.Context, file *format.Sample, lines []line) (examples map[string]int, read []*message.Field, err error) {
	examples, read = map[string]int{"": 0}, make([]*message.Field, len(lines))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requests)
	for i, l := range lines {
		wanted := i == 0 || i == len(lines)-1
		for _, phrase := range l.phrases {
			if _, known := examples[phrase.words]; !known {
				examples[phrase.words], wanted = i, true
			}
		}
		if !wanted {
			continue
		}
		group.Go(func() (err error) {
			defer fault.Contain(&err)
			fields, err := message.NewScanner(file).One(ctx, l.offset)
			if err != nil {
				return err
			}
			if l.ordinal >= len(fields) || i == len(lines)-1 && l.ordinal != len(fields)-1 {
				return errMisfit
			}
			read[i] = fields[l.ordinal]
			return nil
		})
	}
	return examples, read, group.Wait()
}
