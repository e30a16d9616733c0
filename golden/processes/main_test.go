//go:build unix

// Package processes tests what only whole processes show: being killed, taking over
// another's store, running on many cores, using the operating system. Every program
// runs on both back ends.
package processes

import (
	"path/filepath"
	"testing"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

var (
	suite    batchtest.Suite
	backEnds = []batch.BackEnd{batch.VM, batch.Go}
)

func TestMain(m *testing.M) {
	programs, _ := filepath.Glob("testdata/*")
	suite.Main(m, programs...)
}

func TestGeneratedGoPassesVet(t *testing.T) {
	suite.Vet(t)
}
