package disk

import (
	"runtime"

	"wo/rt/db/wire"
)

// Emit receives an operation, which is valid only during the call.
type Emit = func(*wire.Op) error

// Replay emits every operation of the store in order. An error from emit that
// wraps [wire.ErrMalformed] counts as damage.
func (im *Image) Replay(emit Emit) error {
	if err := im.readSnapshot(operations(emit)); err != nil {
		return err
	}
	return im.readLogs(operations(emit))
}

// operations returns a reader of records that emits the operations in them.
func operations(emit Emit) func(record) error {
	var op wire.Op
	var count uint
	return func(r record) error {
		for ops := (wire.Reader{Data: r.data}); !r.schema && len(ops.Data) > 0; {
			// Left to itself, the scheduler can keep a commit that is back from its
			// sync waiting 10 ms for the processor that a compaction is using.
			if count++; count%4096 == 0 {
				runtime.Gosched()
			}
			if ops.Op(&op); ops.Malformed || op.ID < 0 {
				return wire.ErrMalformed
			}
			if err := emit(&op); err != nil {
				return err
			}
		}
		return nil
	}
}
