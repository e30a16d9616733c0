package vfs

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADirectoryThatCannotBeSyncedIsTolerated(t *testing.T) {
	plain, err := os.Open("/proc")
	require.NoError(t, err)
	defer plain.Close()
	require.ErrorIs(t, plain.Sync(), syscall.EINVAL)

	dir, err := OS{}.OpenDir("/proc")
	require.NoError(t, err)
	defer dir.Close()
	require.NoError(t, dir.Sync())
}
