package main

import (
	"io"
	"sync"
)

// A replay gives several programs the same input. It reads its source only as
// far as they take it, so an input that never ends holds up no one.
type replay struct {
	data []byte
	next func() *replay // nil at the end
}

func newReplay(source io.Reader) *replay {
	return &replay{next: sync.OnceValue(func() *replay {
		buffer := make([]byte, 4096)
		n, err := source.Read(buffer)
		if err != nil {
			return &replay{data: buffer[:n]}
		}
		return &replay{data: buffer[:n], next: newReplay(source).next}
	})}
}

// feed writes the input from its start, until it ends or w takes no more.
func (r *replay) feed(w io.WriteCloser) {
	defer w.Close()
	for r.next != nil {
		r = r.next()
		if _, err := w.Write(r.data); err != nil {
			return
		}
	}
}
