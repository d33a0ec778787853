// Package task is what travels between the processes of a split query: a task's
// description, which is JSON, and its result, which is Arrow.
package task

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/version"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

// format changes whenever the meaning of a description or of a result does.
const format = 2

// Spec describes a task: the query that its worker plans again, and which piece of it to run.
type Spec struct {
	header
	Task int `json:"task"`
	// Stage is the same for the tasks that share out one scan. It is only for reports.
	Stage int `json:"stage"`
	// Parts is the most tasks that one scan is cut into.
	Parts int `json:"parts"`

	SQL    string           `json:"sql"`
	Params []Param          `json:"params,omitempty"`
	Named  map[string]Param `json:"named,omitempty"`
	// Now is the value of now(), in microseconds since 1970.
	Now int64 `json:"now"`
	// Dir is the folder that the relative paths in the SQL start from.
	Dir string `json:"dir,omitempty"`
	// Views holds the CREATE VIEW statement of each view that the query uses.
	Views map[string]string `json:"views,omitempty"`
	// Macros and Variables hold likewise those that it uses.
	Macros    []string         `json:"macros,omitempty"`
	Variables map[string]Param `json:"variables,omitempty"`
	// Sources holds those that the query uses. One that is in a program's memory has a nil recipe.
	Sources map[string]*grid.Recipe `json:"sources,omitempty"`
	// Snapshots holds the one that every task reads of each repository, by its name or by how it is quoted.
	Snapshots   map[string]string `json:"snapshots,omitempty"`
	Fingerprint string            `json:"fingerprint"`
}

// header is the part that every version can read.
type header struct {
	Format int    `json:"format"`
	Ravel  string `json:"ravel"`
}

// NewSpec returns an empty description for this version of Ravel.
func NewSpec() *Spec {
	return &Spec{
		header: header{format, version.String()},
		Named:  map[string]Param{}, Variables: map[string]Param{}, Views: map[string]string{}, Sources: map[string]*grid.Recipe{}, Snapshots: map[string]string{},
	}
}

// Parse reads a description, and refuses one from another version of Ravel.
func Parse(text []byte) (*Spec, error) {
	s, own := new(Spec), NewSpec().header
	err := json.Unmarshal(text, &s.header)
	if err == nil && s.Format != 0 && s.header != own {
		return nil, fault.New(fault.ErrUnsupported, "the task is from Ravel %s (task format %d), and this is Ravel %s (task format %d); install one version everywhere",
			s.Ravel, s.Format, own.Ravel, own.Format)
	}
	if err != nil || s.Format == 0 || json.Unmarshal(text, s) != nil || s.Task < 0 || s.Parts < 1 || s.Parts > limits.Tasks {
		return nil, fault.New(fault.ErrCorrupt, "the task's description is damaged")
	}
	return s, nil
}

// JSON returns the description.
func (s *Spec) JSON() []byte {
	text, _ := json.Marshal(s) // it has nothing that JSON cannot hold
	return text
}

// Query returns what all the tasks of one cut have in common, and those of no other.
func (s *Spec) Query() string {
	common := *s
	common.Task, common.Stage = 0, 0
	sum := sha256.Sum256(common.JSON())
	return hex.EncodeToString(sum[:16])
}

// Param is a parameter's exact value, in a form that JSON keeps: it has no infinities, and no text but UTF-8.
type Param struct {
	Kind     types.Kind        `json:"kind"`
	Null     bool              `json:"null,omitempty"`
	Bits     int64             `json:"bits,omitempty,string"`
	Text     []byte            `json:"text,omitempty"`
	Calendar calendar.Calendar `json:"calendar,omitempty"`
	// Items is not nil for a list.
	Items []Param `json:"items,omitzero"`
}

// ParamOf returns the parameter that has a value.
func ParamOf(v types.Value) Param {
	p := Param{Kind: v.Type.Kind, Null: v.Null, Bits: v.Int, Text: []byte(v.Text), Calendar: v.Type.Calendar}
	if v.Type.IsFloat() {
		p.Bits = int64(math.Float64bits(v.Float))
	}
	return p
}

// Value is the inverse of ParamOf.
func (p Param) Value() types.Value {
	v := types.Value{Type: types.Type{Kind: p.Kind, Calendar: p.Calendar}, Null: p.Null, Text: string(p.Text)}
	if v.Type.IsFloat() {
		v.Float = math.Float64frombits(uint64(p.Bits))
	} else {
		v.Int = p.Bits
	}
	return v
}

// ParamFor is ParamOf for a constant that may be a list.
func ParamFor(c catalog.Constant) Param {
	p := ParamOf(c.Value)
	if c.Items != nil {
		p.Items = make([]Param, len(c.Items))
	}
	for i, item := range c.Items {
		p.Items[i] = ParamOf(item)
	}
	return p
}

// Constant is the inverse of ParamFor.
func (p Param) Constant() catalog.Constant {
	c := catalog.Constant{Value: p.Value()}
	if p.Items != nil {
		c.Items = make([]types.Value, len(p.Items))
	}
	for i, item := range p.Items {
		c.Items[i] = item.Value()
	}
	return c
}
