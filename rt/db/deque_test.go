package db

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDequeAgreesWithASlice(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var d deque[int]
	var want []int
	for range 600 {
		step := dice.IntN(3)
		for range dice.IntN(1 << dice.IntN(12)) {
			switch last := len(want) - 1; {
			case step == 0 || last < 0:
				want = append(want, dice.Int())
				d.pushBack(want[last+1])
			case step == 1:
				require.Equal(t, want[last], d.popBack())
				want = want[:last]
			default:
				require.Equal(t, want[0], *d.front())
				d.dropFront()
				want = want[1:]
			}
			require.Equal(t, len(want) == 0, d.empty())
		}
	}
}
