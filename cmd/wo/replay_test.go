package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReplayRepeatsAnInputThatNeverEnds(t *testing.T) {
	text := strings.Repeat("0123456789", 1000)
	silent, keptOpen := io.Pipe()
	defer keptOpen.Close()
	input := newReplay(io.MultiReader(strings.NewReader(text), silent))
	for _, length := range []int{5, len(text), len(text)} {
		program, w := io.Pipe()
		go input.feed(w)
		got, err := io.ReadAll(io.LimitReader(program, int64(length)))
		require.NoError(t, err)
		assert.Equal(t, text[:length], string(got))
		program.Close()
	}
}

func TestReplayPassesOnTheEnd(t *testing.T) {
	program, w := io.Pipe()
	go newReplay(strings.NewReader("all")).feed(w)
	got, err := io.ReadAll(program)
	require.NoError(t, err)
	assert.Equal(t, "all", string(got))
}
