package password

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

// The hash of "password" among the test vectors of Argon2's reference implementation.
const reference = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4"

func TestMatches(t *testing.T) {
	task := rttest.NewTask(t)
	hash := Hash(task, "caf\u00e9", at)
	assert.NotEqual(t, hash, Hash(task, "caf\u00e9", at))
	assert.True(t, Matches(task, hash, "cafe\u0301", at))
	assert.False(t, Matches(task, hash, "cafe", at))
	assert.False(t, Matches(task, nil, "", at))
	assert.False(t, IsOutdated(hash, at))

	imported := &rt.PasswordHash{Phc: reference}
	assert.True(t, Matches(task, imported, "password", at))
	assert.True(t, IsOutdated(imported, at))
}

func TestHashesThatCannotBeChecked(t *testing.T) {
	task := rttest.NewTask(t)
	refuses := func(msg string, edits ...[2]string) {
		for _, edit := range edits {
			hash := &rt.PasswordHash{Phc: strings.Replace(reference, edit[0], edit[1], 1)}
			rttest.Traps(t, rt.Bounds, msg, func() { Matches(task, hash, "password", at) })
		}
	}
	refuses("password: the hash is not a PHC string of argon2id", [][2]string{
		{reference, ""}, {"2id", "2i"}, {"v=19", "v=16"}, {"t=2", "t=0"}, {"p=1", "p=0"}, {"p=1", "p=256"},
		{"c29tZXNhbHQ", ""}, {reference[strings.LastIndex(reference, "$"):], "$"}, {"/4", "/4 more"},
	}...)
	refuses("password: the hash asks for more than 128 MiB or 16 passes", [2]string{"m=256", "m=4000000"}, [2]string{"t=2", "t=17"})
}

func TestAHashWaitsForMemory(t *testing.T) {
	task := rttest.NewTask(t)
	Hash(task, "", at)
	assert.True(t, rt.State[queue](task.Process).memory.TryAcquire(budget), "all of it is given back")
	rttest.CutsOff(t, func() { Hash(rttest.Meanwhile(task, task.Process.RequestStop), "", at) })
}

func BenchmarkMatches(b *testing.B) {
	task := rttest.NewTask(b)
	for name, hash := range map[string]*rt.PasswordHash{"known": Hash(task, "secret", at), "unknown": nil} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Matches(task, hash, "guess", at)
			}
		})
	}
}
