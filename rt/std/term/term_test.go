//go:build unix

package term

import (
	"os"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/term"

	"wo/rt"
	"wo/rt/rttest"
	"wo/rt/std/handle"
)

const at = rttest.At

func TestRawModeIsAlwaysRestored(t *testing.T) {
	master, terminal, err := pty.Open()
	require.NoError(t, err)
	defer master.Close()
	mode := func() *term.State {
		state, err := term.GetState(int(master.Fd()))
		require.NoError(t, err)
		return state
	}
	task, cooked := rttest.NewTask(t), mode()
	h := handle.Add(task, terminal)
	require.NoError(t, pty.Setsize(master, &pty.Winsize{Cols: 100, Rows: 30}))
	assert.Equal(t, &rt.TermSize{Cols: 100, Rows: 30}, Size(task, h))

	Raw(task, h, at)
	assert.NotEqual(t, cooked, mode())
	rttest.Traps(t, rt.IO, "term.raw: fd is already raw", func() { Raw(task, h, at) })
	Restore(task, h, at)
	assert.Equal(t, cooked, mode())
	rttest.Traps(t, rt.IO, "term.restore: fd was never made raw", func() { Restore(task, h, at) })

	rttest.KillActor(t, task, func(self *rt.Task) { Raw(self, h, at) })
	assert.Equal(t, cooked, mode())

	Raw(task, h, at)
	require.NoError(t, task.Process.Close())
	assert.Equal(t, cooked, mode())
}

func TestNotATerminal(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/file")
	require.NoError(t, err)
	task := rttest.NewTask(t)
	h := handle.Add(task, file)
	assert.Nil(t, Size(task, h))
	assert.Nil(t, Size(task, -1))
	rttest.Traps(t, rt.IO, "Inappropriate ioctl for device", func() { Raw(task, h, at) })
}

func TestWidth(t *testing.T) {
	for want, codePoints := range map[int64][]int64{
		-1: {'\n', 0x7F, 0x9F, -1, 1<<32 + 'a'},
		0:  {0, 0x301, 0x200D, 0xFE0F, 0x1161},
		1:  {'a', 'é', 0xAD, 0x2500, 'ｱ'},
		2:  {'漢', '한', 'Ａ', '😀'},
	} {
		for _, codePoint := range codePoints {
			assert.Equal(t, want, Width(codePoint), "%#x", codePoint)
		}
	}
}
