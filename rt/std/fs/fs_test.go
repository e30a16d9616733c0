//go:build unix

package fs

import (
	"fmt"
	"math"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

func inTempDir(t *testing.T) *rt.Task {
	t.Chdir(t.TempDir())
	return rttest.NewTask(t)
}

func TestFilesAndDirectories(t *testing.T) {
	task := inTempDir(t)
	Mkdir(task, "a/b", at)
	Mkdir(task, "a/b", at)
	Append(task, "a/Zé x", "pla", at)
	Append(task, "a/Zé x", "net", at)
	Write(task, "a/.dot", "", at)
	assert.Equal(t, []string{".dot", "Zé x", "b"}, List("a", at).Items)
	assert.Equal(t, []string{"planet", "planet", "", "an", "et", "", ""}, []string{
		ReadAll("a/Zé x", math.MaxInt64, at), ReadAll("a/Zé x", 6, at), ReadAll("a/.dot", -1, at),
		ReadAt("a/Zé x", 2, 2, at), ReadAt("a/Zé x", 4, math.MaxInt64, at), ReadAt("a/Zé x", 9, 1, at),
		ReadAt("a/Zé x", math.MaxInt64, math.MaxInt64, at),
	})

	require.NoError(t, os.Chtimes("a/Zé x", time.Time{}, time.UnixMilli(5999)))
	stat := Stat("a/Zé x")
	assert.Equal(t, &rt.Stat{Size: 6, Mtime: 5000, Inode: stat.Inode}, stat)
	assert.NotEqual(t, stat.Inode, Stat("a").Inode)
	assert.True(t, Stat("a").Dir)

	Remove(task, "a/b", at)
	assert.False(t, Exists("a/b"))
}

func TestRefusals(t *testing.T) {
	task := inTempDir(t)
	Mkdir(task, "dir/inner", at)
	Write(task, "file", "", at)
	Write(task, "six", "planet", at)
	for msg, calls := range map[string][]func(){
		"No such file or directory": {
			func() { ReadAll("gone", 0, at) }, func() { List("gone", at) }, func() { Remove(task, "gone", at) },
			func() { Append(task, "gone/f", "", at) }, func() { Write(task, "gone/f", "", at) }, func() { Write(task, "", "", at) },
		},
		"file is larger than the limit of 5 bytes": {func() { ReadAll("six", 5, at) }, func() { ReadAll("/dev/zero", 5, at) }},
		"Is a directory":      {func() { ReadAll("dir", 1, at) }, func() { Write(task, "dir", "", at) }},
		"Not a directory":     {func() { List("file", at) }, func() { Mkdir(task, "file/sub", at) }},
		"Directory not empty": {func() { Remove(task, "dir", at) }},
		"Invalid argument":    {func() { ReadAll("a\x00b", 1, at) }},
	} {
		for _, call := range calls {
			rttest.Traps(t, rt.IO, msg, call)
		}
	}
	rttest.Traps(t, rt.Bounds, "negative offset or length", func() { ReadAt("gone", -1, 0, at) })
	assert.Equal(t, []string{"dir", "file", "six"}, List(".", at).Items, "no draft is left behind")
}

func TestWriteKeepsLinksAndModes(t *testing.T) {
	task := inTempDir(t)
	Mkdir(task, "dir", at)
	require.NoError(t, os.Symlink("../secret", "dir/link"))
	Write(task, "dir/link", "first", at)
	require.NoError(t, os.Chmod("secret", 0o660))
	reader, err := os.Open("secret")
	require.NoError(t, err)
	defer reader.Close()

	Write(task, "dir/link", "second", at)
	assert.Equal(t, "second", ReadAll("secret", 99, at))
	info, err := os.Stat("secret")
	require.NoError(t, err)
	assert.EqualValues(t, 0o660, info.Mode())
	info, err = reader.Stat()
	require.NoError(t, err)
	assert.EqualValues(t, len("first"), info.Size(), "an open reader keeps the whole old file")
}

func TestAPipeIsWrittenAndReadInPlace(t *testing.T) {
	task := inTempDir(t)
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	go Write(task, "pipe", "through", at)
	assert.Equal(t, "through", ReadAll("pipe", 99, at))
}

// As /dev/stdout is, after `> log`.
func TestALinkToADescriptorIsWrittenInPlace(t *testing.T) {
	task := inTempDir(t)
	log, err := os.Create("log")
	require.NoError(t, err)
	defer log.Close()
	require.NoError(t, os.Symlink(fmt.Sprint("/dev/fd/", log.Fd()), "stdout"))
	fmt.Fprint(log, "one ")
	Write(task, "stdout", "two ", at)
	Append(task, "stdout", "three ", at)
	fmt.Fprint(log, "four")
	assert.Equal(t, "one two three four", ReadAll("log", 99, at))
}
