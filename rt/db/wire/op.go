package wire

import "encoding/binary"

// A Verb says what an operation does.
type Verb uint8

// The verbs. Within a table, the ids of successive inserts only ever grow.
const (
	Insert Verb = iota // Body is the new row
	Assign             // Body is the new value of Column
	Delete
	LastID // ids up to ID have been issued, whether or not their rows remain
)

// An Op is one change to a table. Logs and snapshots are both sequences of them:
//
//	table×4+verb  id  [column, for Assign]  [length and body, for Insert and Assign]
type Op struct {
	Verb   Verb
	Table  int // the position in the stored schema
	ID     int64
	Column int
	Body   []byte
}

// AppendHead appends what every operation starts with.
func AppendHead(b []byte, verb Verb, table int, id int64) []byte {
	return binary.AppendUvarint(AppendLen(b, table<<2|int(verb)), uint64(id))
}

// AppendOp appends op.
func AppendOp(b []byte, op *Op) []byte {
	b = AppendHead(b, op.Verb, op.Table, op.ID)
	if op.Verb == Assign {
		b = AppendLen(b, op.Column)
	}
	if op.Verb <= Assign {
		b = AppendText(b, op.Body)
	}
	return b
}

// Op reads an operation into op, whose Body then points into the data.
func (r *Reader) Op(op *Op) {
	head := r.Len()
	*op = Op{Verb: Verb(head & 3), Table: head >> 2, ID: int64(r.Uint())}
	if op.Verb == Assign {
		op.Column = r.Len()
	}
	if op.Verb <= Assign {
		op.Body = r.Span()
	}
}
