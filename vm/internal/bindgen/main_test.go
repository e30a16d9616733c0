package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBindingsAreCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../bindings.go")
	require.NoError(t, err)
	require.Equal(t, bindings().GoString(), string(committed), "run `go generate ./vm`")
}
