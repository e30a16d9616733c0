// Package examples holds the acceptance gates of the example programs, which run
// as real processes on both back ends.
package examples

import (
	"testing"

	"wo/golden/batch/batchtest"
)

var suite batchtest.Suite

func TestMain(m *testing.M) {
	suite.Main(m, "orders", "employee", "log-watcher", "web-app", "conduit", "testdata/open-department.wo")
}

func TestGeneratedGoPassesVet(t *testing.T) {
	suite.Vet(t)
}
