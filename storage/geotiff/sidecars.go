package geotiff

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// sidecars finds the files in which GDAL and ArcGIS keep what they do not put in a TIFF.
// On a server each would cost a request for every file, so they are looked for only on disk.
type sidecars struct {
	main   source.File
	beside func(extension string) source.File
}

// extended returns the extension of the main file, with more after it.
func (s sidecars) extended(more string) string { return path.Ext(s.main.Name()) + more }

func absent(err error) bool {
	return errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrUnsupported)
}

// mask returns nil if there is no such file.
func (s sidecars) mask(ctx context.Context) (*format.Sample, error) {
	if s.main.Remote() {
		return nil, nil
	}
	sample, err := format.NewSample(ctx, s.beside(s.extended(".msk")))
	if absent(err) {
		return nil, nil
	}
	return sample, err
}

// document returns the name and the text of the first file that there is, or nothing.
func (s sidecars) document(ctx context.Context, extensions ...string) (name, content string, err error) {
	for i := 0; i < len(extensions) && !s.main.Remote(); i++ {
		file := s.beside(extensions[i])
		data, err := file.ReadAll(ctx, nil, limits.MetadataBytes)
		if file.Release(); !absent(err) {
			return file.Name(), text.Document(string(data)), err
		}
	}
	return "", "", nil
}

// auxiliary is NAME.tif.aux.xml, which overrides the file.
type auxiliary struct {
	SRS, GeoTransform string
	Bands             []struct {
		Number                                            int `xml:"band,attr"`
		Description, NoDataValue, Scale, Offset, UnitType string
	} `xml:"PAMRasterBand"`
}

func (s *scene) readSidecars(ctx context.Context) error {
	name, content, err := s.sidecars.document(ctx, s.sidecars.extended(".aux.xml"))
	if err != nil {
		return err
	}
	var aux auxiliary
	if err := decodeXML(content, &aux); err != nil {
		return fault.New(fault.ErrCorrupt, "%s is damaged: %v", name, err)
	}
	for _, b := range aux.Bands {
		if b.Number < 1 || b.Number > len(s.bands) {
			continue
		}
		own := &s.bands[b.Number-1]
		for field, value := range map[*string]string{&own.description: b.Description, &own.nodata: b.NoDataValue, &own.scale: b.Scale, &own.offset: b.Offset, &own.units: b.UnitType} {
			*field = cmp.Or(strings.TrimSpace(value), *field)
		}
	}
	if aux.SRS != "" {
		s.warn("the coordinate system in %s is not read", name)
	}
	if aux.GeoTransform != "" {
		n, err := sixNumbers(name, strings.Split(aux.GeoTransform, ","))
		s.transform = transform{n[0], n[1], n[2], n[3], n[4], n[5]}
		return err
	}
	if s.transform.placed() {
		return nil
	}
	if name, content, err = s.sidecars.document(ctx, ".tfw", ".TFW", s.sidecars.extended("w"), ".wld"); name == "" || err != nil {
		return err
	}
	n, err := sixNumbers(name, strings.Fields(content))
	s.transform = transform{n[4], n[0], n[2], n[5], n[1], n[3]}.fromCentre()
	return err
}

func sixNumbers(file string, fields []string) (numbers [6]float64, err error) {
	if len(fields) < len(numbers) {
		err = errors.New("it has only " + strconv.Itoa(len(fields)))
	}
	for i := 0; i < len(numbers) && err == nil; i++ {
		numbers[i], err = parseNumber(strings.TrimSpace(fields[i]))
	}
	if err != nil {
		return numbers, fault.New(fault.ErrCorrupt, "%s does not have the six numbers that place an image: %v", file, err)
	}
	return numbers, nil
}
