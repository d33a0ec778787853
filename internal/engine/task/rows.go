package task

import (
	"bufio"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Exact returns a plan whose columns reach Arrow as the engine holds them. A query's
// own result is narrowed and relabelled, which neither a state nor every calendar survives.
func Exact(root plan.Node) plan.Node {
	exact := &plan.Project{Unary: plan.Unary{Input: root}}
	for _, column := range root.Columns() {
		exact.Items = append(exact.Items, plan.Named{Column: &plan.Column{Name: column.Name, Type: heldAs(column.Type)}, Expr: column})
	}
	return exact
}

func heldAs(t types.Type) types.Type {
	return types.Of([...]types.Kind{
		types.AsInt64: types.Int64, types.AsFloat32: types.Float32, types.AsFloat64: types.Float64,
		types.AsByte: types.Bool, types.AsString: types.Blob,
	}[t.Layout()])
}

// Rows yields the results of some tasks, one after another, under the types that they had before Exact.
func (in *Inputs) Rows(tasks []int, columns []*plan.Column) iter.Seq2[*vec.Batch, error] {
	return func(yield func(*vec.Batch, error) bool) {
		for _, task := range tasks {
			more, err := readRows(in.results[task], columns, func(b *vec.Batch) bool { return yield(b, nil) })
			if err != nil {
				yield(nil, fault.New(fault.ErrIO, "cannot read the result of task %d: %w", task, err))
			}
			if !more {
				return
			}
		}
	}
}

func readRows(result io.ReadSeeker, columns []*plan.Column, yield func(*vec.Batch) bool) (more bool, err error) {
	if _, err := result.Seek(0, io.SeekStart); err != nil {
		return false, err
	}
	stream, err := ipc.NewReader(bufio.NewReader(result))
	if err != nil {
		return false, err
	}
	defer stream.Release()
	for stream.Next() {
		batch, err := batchOf(stream.RecordBatch(), columns)
		if err != nil || batch.Cells() > 0 && !yield(batch) {
			return false, err
		}
	}
	return stream.Err() == nil, stream.Err()
}

func batchOf(record arrow.RecordBatch, columns []*plan.Column) (*vec.Batch, error) {
	if int(record.NumCols()) != len(columns) {
		return nil, errDamaged
	}
	batch := vec.Table(int(record.NumRows()))
	for i, values := range record.Columns() {
		if !arrow.TypeEqual(values.DataType(), arrowconv.ArrowType(heldAs(columns[i].Type))) {
			return nil, errDamaged
		}
		if blobs, ok := values.(*array.Binary); ok { // the engine holds them as strings
			data := blobs.Data()
			values = array.MakeFromData(array.NewData(arrow.BinaryTypes.String, data.Len(), data.Buffers(), nil, data.NullN(), data.Offset()))
		}
		v := new(vec.Vector)
		if err := arrowconv.FromArray(v, values); err != nil {
			return nil, err
		}
		v.Type, batch.Cols = columns[i].Type, append(batch.Cols, v)
	}
	return batch, nil
}
