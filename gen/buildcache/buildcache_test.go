package buildcache

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/gen"
	"wo/gen/outdir"
)

func TestAnEntryIsWrittenOnceAndNeverInPart(t *testing.T) {
	cache, failure := Cache(t.TempDir()), errors.New("interrupted")
	_, err := cache.Obtain("key", "file", func(draft string) error { return errors.Join(os.WriteFile(draft, []byte("ha"), 0o600), failure) })
	require.ErrorIs(t, err, failure)
	_, found := cache.Find("key", "file")
	require.False(t, found)

	var writes atomic.Int64
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			file, err := cache.Obtain("key", "file", func(draft string) error {
				writes.Add(1)
				return os.WriteFile(draft, []byte("whole"), 0o600)
			})
			content, _ := os.ReadFile(file)
			assert.NoError(t, err)
			assert.Equal(t, "whole", string(content))
		})
	}
	all.Wait()
	assert.EqualValues(t, 1, writes.Load())
}

func TestKeyFollowsWhatTheGoCommandWouldSee(t *testing.T) {
	dir := t.TempDir()
	tool, written, files := filepath.Join(dir, "go"), filepath.Join(dir, "env"), gen.Files{"a.go": nil}
	install := func(content string) {
		require.NoError(t, errors.Join(os.WriteFile(tool, []byte(content), 0o700), os.WriteFile(tool+".exe", []byte(content), 0o700)))
	}
	key := func(env ...string) string {
		key, err := Key(files, env)
		require.NoError(t, err)
		return key
	}
	install("one")
	for name, value := range map[string]string{"PATH": dir, "GOENV": written, "GOOS": "", "GOARCH": ""} {
		t.Setenv(name, value)
	}
	last := key()
	t.Setenv("GOMAXPROCS", "3")
	assert.Equal(t, last, key(outdir.ThisMachine...))
	for i, change := range []func(){
		func() { files["a.go"] = []byte("package a") },
		func() { install("another") },
		func() { t.Setenv("GOFLAGS", "-tags=changed") },
		func() { require.NoError(t, os.WriteFile(written, []byte("GOAMD64=v3\n"), 0o600)) },
	} {
		change()
		assert.NotEqual(t, last, key(), "change %d", i)
		last = key()
	}
}
