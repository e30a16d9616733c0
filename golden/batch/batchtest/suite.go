// Package batchtest lets the tests of a package share one batch of programs, and
// talk to those programs while they run.
package batchtest

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/golden/batch"
)

// A Suite is programs, known by their base names less .wo, that compile without
// diagnostics. They have the race detector if the test has.
type Suite struct {
	built    *batch.Batch
	programs map[string]*batch.Program
}

// Main builds the programs at paths and then runs the tests. It is for TestMain.
func (s *Suite) Main(m *testing.M, paths ...string) {
	dir, err := os.MkdirTemp("", "wo-suite")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	if err := s.build(dir, paths); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func (s *Suite) build(dir string, paths []string) (err error) {
	s.programs = map[string]*batch.Program{}
	var programs []*batch.Program
	for _, path := range paths {
		p, err := batch.Compile(path)
		if err != nil {
			return err
		}
		if p.Diagnostics != "" {
			return fmt.Errorf("%s has diagnostics:\n%s", path, p.Diagnostics)
		}
		s.programs[strings.TrimSuffix(filepath.Base(path), ".wo")] = p
		programs = append(programs, p)
	}
	s.built, err = batch.Build(dir, programs, fmt.Sprint("-race=", RaceDetector()))
	return err
}

// RaceDetector reports whether the test was built with -race.
func RaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// RequireFull skips a test unless the run is a full one. It is for those that spend most of their time in Go's tools.
func RequireFull(t *testing.T) {
	if !batch.Full {
		t.Skip("this takes the build tag full")
	}
}

// Vet is [Vet] for the programs of s.
func (s *Suite) Vet(t *testing.T) { Vet(t, s.built) }

// Vet runs go vet on a batch, in a full run.
func Vet(t *testing.T, built *batch.Batch) {
	RequireFull(t)
	t.Parallel()
	require.NoError(t, built.Vet())
}

// A Program is one program of a suite on one back end.
type Program struct {
	built   *batch.Batch
	program *batch.Program
	on      batch.BackEnd
}

// Program returns the named program on a back end.
func (s *Suite) Program(name string, on batch.BackEnd) Program {
	return Program{s.built, s.programs[name], on}
}

// OnBoth runs test for the named program on the VM and as Go, in parallel with
// each other and with other tests.
func (s *Suite) OnBoth(t *testing.T, name string, test func(*testing.T, Program)) {
	t.Parallel()
	for _, on := range []batch.BackEnd{batch.VM, batch.Go} {
		t.Run(string(on), func(t *testing.T) {
			t.Parallel()
			test(t, s.Program(name, on))
		})
	}
}

// Run runs p to its end, with its tables in the directory data or, if that is
// empty, in memory.
func (p Program) Run(t *testing.T, data string, args ...string) batch.Outcome {
	t.Helper()
	outcome, err := p.built.Run(t.Context(), p.program, p.on, batch.Options{Args: args, Dir: t.TempDir(), Data: data})
	require.NoError(t, err)
	return outcome
}
