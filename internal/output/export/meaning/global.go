package meaning

import (
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
)

// conventions is the version of CF that allows every type which is written.
const conventions = "CF-1.11"

// provenance is the attributes that say where data came from, which holds whatever is computed from it.
var provenance = []string{"institution", "source", "references", "license", "acknowledgement", "acknowledgment", "history"}

func (d *describer) globalAttrs() (attrs types.Attrs) {
	switch {
	case d.Cells != nil && d.Everything:
		attrs = d.Cells.Attrs
	case d.Cells != nil:
		attrs = slices.DeleteFunc(slices.Clone(d.Cells.Attrs), func(attr types.Attr) bool { return isOfWholeFile(attr.Name) })
	case len(d.result.Datasets) == 1:
		attrs = slices.DeleteFunc(slices.Clone(d.result.Datasets[0].Attrs), func(attr types.Attr) bool { return !slices.Contains(provenance, attr.Name) })
	}
	if attrs = attrs.Without("external_variables", "conventions"); len(d.external) > 0 {
		attrs = attrs.With("external_variables", strings.Join(d.external, " "))
	}
	if len(d.Dims) == 0 || !d.keepsEveryDim() {
		attrs = attrs.Without("featureType")
	}
	line := time.Now().UTC().Format(time.RFC3339) + ": ravel: " + fault.HideSecrets(d.Query)
	return attrs.With("Conventions", conventions).With("history", strings.TrimSpace(line+"\n"+earlierHistory(attrs)))
}

func (d *describer) keepsEveryDim() bool {
	return !slices.ContainsFunc(d.Dims, func(dim Dim) bool { return dim.Of != nil && dim.Source == nil })
}

// isOfWholeFile reports whether an attribute gives the extent or the identity of a file, which a part of it does not have.
func isOfWholeFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "geospatial_") || strings.HasPrefix(name, "time_coverage_") || strings.Contains(name, "ernmost_") ||
		name == "tracking_id" || name == "id" || name == "uuid"
}

func earlierHistory(attrs types.Attrs) string {
	if lines, ok := attrs.Get("history").([]string); ok {
		return strings.Join(lines, "\n")
	}
	return attrs.Text("history")
}
