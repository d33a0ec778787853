package pipe

import (
	"bytes"
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/cmd/ravel/internal/table"
)

const (
	// replyBytes is about how much of a result one reply holds: enough to hide a round trip.
	replyBytes = 4 << 20
	// headPatience is how long the first reply waits to be filled, once it has the rows to show.
	headPatience = time.Second
)

// stream sends a result a piece at a time, each after the first when it is asked for. The last goes in the last reply.
func (c *call) stream(ctx context.Context, result *ravel.Result, last *reply) error {
	p := &pieces{result: result, schema: result.Schema(), wanted: c.Head, early: c.Early}
	defer func() {
		if p.coming != nil { // the result is for one goroutine
			c.cancel()
			<-p.coming
		}
	}()
	for {
		more, err := p.fill()
		if err != nil {
			return err
		}
		head := p.takeHead()
		if !more {
			last.payload, last.Head = p.piece.Bytes(), head
			last.Profile, last.Warnings = result.Profile(), append(last.Warnings, result.Warnings()...)
			return result.Err()
		}
		c.send(&reply{ID: c.ID, payload: p.piece.Bytes(), Head: head, Early: p.coming != nil, Again: last.Again})
		select {
		case <-c.more:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// pieces cuts a result into replies, and notes its first rows as text.
type pieces struct {
	result *ravel.Result
	schema *arrow.Schema
	piece  bytes.Buffer

	wanted    int // rows of head; 0 once it has been taken
	head      [][]string
	early     bool             // the first reply may be cut short once it has the head
	impatient <-chan time.Time // nil until the head is whole
	coming    chan bool        // the answer of a Next that patience did not last for, or nil
}

// fill makes the piece a whole Arrow stream of the next records.
func (p *pieces) fill() (more bool, err error) {
	p.piece.Reset()
	stream := ipc.NewWriter(&p.piece, ipc.WithSchema(p.schema))
	for more = true; p.piece.Len() < replyBytes; {
		if more = p.next(); !more || p.coming != nil {
			break
		}
		record := p.result.RecordBatch()
		if err := stream.Write(record); err != nil {
			return false, err
		}
		p.head = append(p.head, table.Texts(record, p.wanted-len(p.head))...)
		if p.early && p.impatient == nil && p.wanted > 0 && len(p.head) == p.wanted {
			p.impatient = time.After(headPatience)
		}
	}
	return more, stream.Close()
}

// next is the result's Next. If patience runs out first, it returns true with the record still coming.
func (p *pieces) next() bool {
	if p.coming == nil && p.impatient == nil {
		return p.result.Next()
	}
	if p.coming == nil {
		coming := make(chan bool, 1)
		p.coming = coming
		go func() { coming <- p.result.Next() }()
	}
	select {
	case more := <-p.coming:
		p.coming = nil
		return more
	case <-p.impatient:
		return true
	}
}

func (p *pieces) takeHead() [][]string {
	head := p.head
	p.head, p.wanted, p.impatient = nil, 0, nil
	return head
}
