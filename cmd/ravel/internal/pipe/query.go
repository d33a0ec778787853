package pipe

import (
	"bytes"
	"context"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/parser"
)

// reportRows is the head of a plan or a description, which is of use only whole.
const reportRows = 1000

func (c *call) register(ctx context.Context) error {
	if c.Dataset != nil {
		return c.registerDataset()
	}
	if c.Bytes > 0 {
		records, err := c.records()
		if err != nil {
			return err
		}
		defer records.Release()
		return c.engine.RegisterRecords(c.Name, records)
	}
	var options []ravel.SourceOption
	for name, value := range c.Settings {
		options = append(options, ravel.WithSetting(name, value))
	}
	for table, name := range c.TableNames {
		options = append(options, ravel.WithTableName(table, name))
	}
	return c.engine.Register(ctx, c.Name, c.Source, options...)
}

func (r *request) records() (*ipc.Reader, error) {
	records, err := ipc.NewReader(bytes.NewReader(r.payload))
	if err != nil {
		return nil, fault.New(fault.ErrCorrupt, "the payload is not an Arrow stream: %w", err)
	}
	return records, nil
}

// query runs statements, and sends the rows of the last.
func (c *call) query(ctx context.Context, last *reply) error {
	args, err := c.args()
	if err != nil {
		return err
	}
	statements, _ := parser.Statements(c.SQL) // Script reports the fault, with its place
	left := len(statements)
	changed := c.onceChanged(statements)
	defer changed()
	for result, err := range c.engine.Script(describingGrid(ctx, last), c.SQL, args...) {
		if err != nil {
			return err
		}
		if left--; left == 0 {
			if _, isQuery := statements[len(statements)-1].(*ast.Query); !isQuery {
				last.Grid = nil // it is of the query inside, not of these rows
				if c.Head > 0 {
					c.Head = max(c.Head, reportRows)
				}
			}
			changed()
			last.Again = c.again(statements)
			return c.stream(ctx, result, last)
		}
		for more := true; more; {
			more = result.Next()
		}
		if last.Warnings = append(last.Warnings, result.Warnings()...); result.Err() != nil {
			return result.Err()
		}
	}
	return fault.New(fault.ErrSyntax, "the query is empty")
}
