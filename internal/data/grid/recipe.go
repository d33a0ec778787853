package grid

import "io"

// Recipe is how a dataset was opened, so that another process can open it too.
type Recipe struct {
	// Location is as the user gave it, so it may hold a secret.
	Location string `json:"location"`
	// Dir is the folder that a relative path started from.
	Dir      string            `json:"dir,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	Renames  map[string]string `json:"renames,omitempty"`
}

// Encoded is Cells whose values depend on metadata that Attrs leaves out, such as a scale factor.
type Encoded interface {
	// WriteEncoding writes that metadata to a hash, for two processes to compare.
	WriteEncoding(w io.Writer)
}
