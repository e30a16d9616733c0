package examples

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

func TestOrdersOutliveTheProcess(t *testing.T) {
	suite.OnBoth(t, "orders", func(t *testing.T, orders batchtest.Program) {
		data := t.TempDir()
		assert.Equal(t, batch.Outcome{Stdout: `0 orders from earlier runs
ordered 2 x mug, 3 left
ordered 1 x teapot, 0 left
refused 1 x teapot: sold out, 0 left
to ship: order 1, 2 x mug
to ship: order 2, 1 x teapot
`}, orders.Run(t, data))

		// The id of an aborted order may or may not be issued again after a restart.
		second := orders.Run(t, data)
		assert.Regexp(t, `^2 orders from earlier runs
ordered 2 x mug, 1 left
refused 1 x teapot: sold out, 0 left
refused 1 x teapot: sold out, 0 left
to ship: order 1, 2 x mug
to ship: order 2, 1 x teapot
to ship: order [34], 2 x mug
$`, second.Stdout)
		assert.Equal(t, batch.Outcome{Stdout: second.Stdout}, second)
	})
}
