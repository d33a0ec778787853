package pipe

import (
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// againEntry is how to run a result's query again, for as long as the names are what they were.
type againEntry struct {
	SQL   string `json:"sql"`
	Names int64  `json:"names"`
}

// again returns nil unless the last statement is a query that can run without the others.
func (c *call) again(statements []ast.Statement) *againEntry {
	query, isQuery := statements[len(statements)-1].(*ast.Query)
	switch {
	case isQuery && len(statements) == 1:
		return &againEntry{c.SQL, c.names.Load()}
	case isQuery && c.Bytes == 0: // parameters are numbered within the whole script
		return &againEntry{c.SQL[query.Offset():], c.names.Load()}
	default:
		return nil
	}
}

// onceChanged returns a function to call when statements have run. The first call counts a change, unless they only read.
func (s *server) onceChanged(statements []ast.Statement) func() {
	return sync.OnceFunc(func() {
		if slices.ContainsFunc(statements, changesNames) {
			s.names.Add(1)
		}
	})
}

func changesNames(statement ast.Statement) bool {
	switch statement.(type) {
	case *ast.Query, *ast.Explain, *ast.ShowTables, *ast.Describe, *ast.ShowAttributes, *ast.Copy:
		return false
	default:
		return true
	}
}
