package vm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryOpcodeHasItsOwnName(t *testing.T) {
	taken := map[string]bool{"": true}
	for op := range opcodeCount {
		assert.False(t, taken[op.String()], "opcode %d is named %q", op, op.String())
		taken[op.String()] = true
	}
}
