package txn_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/txn"
)

// The store's own tests cover what blocks do to rows and to the disk.

func TestEveryWayOutClosesTheBlock(t *testing.T) {
	for name, store := range map[string]rt.Store{"no tables": nil, "tables": db.NewSchema().OpenMemory(db.Options{Concurrent: true})} {
		t.Run(name, func(t *testing.T) {
			task := rt.NewProcess(store).NewTask()
			run := func(body func()) { txn.Run(task, body, "outer", "end") }

			run(func() { assert.True(t, task.InTransaction()) })
			assert.False(t, task.InTransaction())

			trap := rt.Catch(func() { run(func() { txn.Run(task, t.Fail, "inner", "end") }) })
			assert.Equal(t, &rt.Trap{Code: rt.DB, Msg: "nested transaction", At: "inner"}, trap)
			assert.False(t, task.InTransaction())

			assert.PanicsWithValue(t, rt.ErrCutOff, func() { run(func() { panic(rt.ErrCutOff) }) })
			assert.False(t, task.InTransaction())
		})
	}
}
