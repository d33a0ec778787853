package main

import (
	"github.com/spf13/pflag"

	"github.com/ravelsql/ravel/cmd/ravel/internal/plot"
)

// addPictureFlags has flags fill in a style, which also holds for COPY … TO 'x.png'.
func addPictureFlags(f *pflag.FlagSet, style *plot.Style) {
	f.Func("cmap", "colour a picture with the map `NAME`, such as magma or rdbu_r", style.SetColors)
	f.Func("range", "show the values from `LOW,HIGH` in a picture's colours, or on its vertical axis", style.SetRange)
	f.StringVar(&style.Title, "title", "", "put `TEXT` above a picture")
	f.BoolVar(&style.LogY, "log-y", false, "make a picture's vertical axis logarithmic")
	f.StringVar(&style.Series, "series", "", "draw a line for each value of `COLUMN`")
}
