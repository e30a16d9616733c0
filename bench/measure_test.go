package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func fixed(label, result string, micros ...float64) side {
	return side{label, func(size int) ([]sample, error) {
		next := micros[0]
		micros = micros[1:]
		return []sample{{"row", size, next, result}}, nil
	}}
}

func TestMediansAreCompared(t *testing.T) {
	s := suite{ours: []side{fixed("wo", "7", 10, 900, 20)}, peers: []peer{{side: fixed("go", "7", 60, 50, 70)}}}
	comparisons, err := s.measure(10, 3)
	require.NoError(t, err)
	require.Len(t, comparisons, 1)
	require.InDelta(t, 3, comparisons[0].speed(), 1e-9)
}

func TestDifferentResultsAreRefused(t *testing.T) {
	s := suite{ours: []side{fixed("wo", "7", 1)}, peers: []peer{{side: fixed("go", "8", 1)}}}
	_, err := s.measure(1, 1)
	require.EqualError(t, err, "row: go computed 8, but wo computed 7")
}
