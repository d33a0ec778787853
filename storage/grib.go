package storage

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/ravelsql/ravel/storage/grib"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// isGRIB allows for a bulletin's header before the message, whose eighth byte is the edition.
func isGRIB(s *format.Sample) bool {
	_, rest, found := bytes.Cut(firstOf(s, sniffBytes), []byte("GRIB"))
	return found && len(rest) >= 4 && (rest[3] == 1 || rest[3] == 2)
}

// openGRIB offers a remote file the indexes that NCEP and ECMWF would put beside it.
func openGRIB(ctx context.Context, c *candidate) (format.Container, error) {
	if !c.File.Remote() || !c.given.Index {
		return grib.Open(ctx, c.Sample)
	}
	name, _, _ := strings.Cut(c.place.Name, "?")
	return grib.Open(ctx, c.Sample, c.place.Beside(path.Ext(name)+".idx"), c.place.Beside(".index"))
}
