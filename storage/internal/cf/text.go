package cf

import (
	"strings"

	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
)

func (d *decoder) decodeText() {
	d.Rule.Type = types.Of(types.String)
	class := d.array.Element.Class
	switch {
	case d.Characters:
		d.Rule.Element.Size, d.Rule.Padding = d.array.Shape[len(d.array.Shape)-1], "\x00 "
	case d.array.Blanks:
		d.Rule.Padding = "\x00 "
	case class != format.VarText:
		d.Rule.Padding = "\x00"
	}
	if class != format.UTF32 {
		d.decodeCharset()
	}
	if !d.Mask {
		return
	}
	missing := append(textsOf(d.use("_FillValue")), textsOf(d.use("missing_value"))...)
	switch {
	case d.masksFill() && class == format.UTF32:
		missing = append(missing, convert.FromUTF32(d.array.Fill))
	case d.masksFill():
		missing = append(missing, string(d.array.Fill))
	}
	for _, text := range missing {
		d.Rule.MissingText = append(d.Rule.MissingText, strings.TrimRight(text, d.Rule.Padding))
	}
}

func textsOf(attr any) []string {
	switch attr := attr.(type) {
	case string:
		return []string{attr}
	case []string:
		return attr[:len(attr):len(attr)]
	default:
		return nil
	}
}

// decodeCharset follows _Encoding.
func (d *decoder) decodeCharset() {
	given, _ := d.use("_Encoding").(string)
	if d.Rule.Charset = text.Named(given); d.Rule.Charset == nil && given != "" {
		d.warn("%s has the unknown _Encoding %q, so it is read as UTF-8 or Latin-1", d.array.Name, given)
	}
}
