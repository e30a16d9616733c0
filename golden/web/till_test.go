package web

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

// eitherWay runs test for a sale in a transaction, and for one with a plain check and write.
func eitherWay(t *testing.T, test func(t *testing.T, till batchtest.Program, sell string)) {
	t.Parallel()
	for _, way := range []string{"block", "plain"} {
		t.Run(way, func(t *testing.T) {
			suite.OnBoth(t, "till", func(t *testing.T, till batchtest.Program) { test(t, till, "POST /"+way) })
		})
	}
}

func TestLastItemsAreSoldOnce(t *testing.T) {
	eitherWay(t, func(t *testing.T, program batchtest.Program, sell string) {
		data := t.TempDir()
		till := serve(t, program, data, "100")
		sent := crowd(t, till, 64, 4, sell)
		assert.Len(t, sent[201], 100)
		assert.Len(t, sent[409], 156)
		till.Stop(syscall.SIGKILL)
		assert.Equal(t, "200 stock=0 sales=100 jobs=100", serve(t, program, data, "100").Get("/report"))
	})
}

func TestTrapLeavesNothing(t *testing.T) {
	eitherWay(t, func(t *testing.T, program batchtest.Program, sell string) {
		data := t.TempDir()
		till := serve(t, program, data, "5")
		assert.Equal(t, internalError, till.Do(sell, "trap").String())
		assert.Equal(t, "200 stock=5 sales=0 jobs=0", till.Get("/report"))
		assert.Equal(t, 201, till.Do(sell, "fine").Status)
		till.AwaitLog("the till is jammed")
		assert.Regexp(t, `^`+sell+`: trap \d+ in sell at line \d+: the till is jammed\n(  at .+\n)+$`, batch.WithoutLongHolds(till.Stop(syscall.SIGKILL).Stderr))
		assert.Equal(t, "200 stock=4 sales=1 jobs=1", serve(t, program, data, "5").Get("/report"))
	})
}
