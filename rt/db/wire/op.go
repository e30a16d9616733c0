package wire

import "encoding/binary"

// A Verb says what an operation does.
type Verb uint8

// The verbs. Within a table, the ids of successive inserts only ever grow.
const (
	Insert Verb = iota // Body is the new row
	Assign             // Body is the new value of the column that has Cell
	Delete
	LastID // ids up to ID have been issued, whether or not their rows remain
	_
	Fill // is an Assign to every row up to ID that lacks the column
)

// An Op is one change to a table. Logs and snapshots are both sequences of them:
//
//	table×4+verb  id  [cell, for Assign]  [length and body, for Insert and Assign]
//
// No row has id 0. After Insert, Assign or Delete, a 0 therefore adds 4 to the
// verb, and the id follows. Fill is so far the only verb that is written that way.
type Op struct {
	Verb  Verb
	Table int // the position in the stored schema
	ID    int64
	Cell  int
	Body  []byte
}

// AppendHead appends what every operation starts with.
func AppendHead(b []byte, verb Verb, table int, id int64) []byte {
	return binary.AppendUvarint(AppendLen(b, table<<2|int(verb)), uint64(id))
}

// AppendOp appends op.
func AppendOp(b []byte, op *Op) []byte {
	verb := op.Verb
	if verb == Fill {
		verb = Assign
		b = binary.AppendUvarint(AppendHead(b, verb, op.Table, 0), uint64(op.ID))
	} else {
		b = AppendHead(b, verb, op.Table, op.ID)
	}
	if verb == Assign {
		b = AppendLen(b, op.Cell)
	}
	if verb <= Assign {
		b = AppendText(b, op.Body)
	}
	return b
}

// Op reads an operation into op, whose Body then points into the data.
func (r *Reader) Op(op *Op) {
	head := r.Len()
	verb := Verb(head & 3)
	*op = Op{Verb: verb, Table: head >> 2, ID: int64(r.Uint())}
	if op.ID == 0 && verb != LastID {
		if op.Verb, op.ID = verb+4, int64(r.Uint()); op.Verb != Fill {
			r.Fail()
		}
	}
	if verb == Assign {
		op.Cell = r.Len()
	}
	if verb <= Assign {
		op.Body = r.Span()
	}
}
