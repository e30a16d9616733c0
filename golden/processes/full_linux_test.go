package processes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"wo/golden/batch/batchtest"
)

func TestFullDiskCostsActorsOnlyTheirMessages(t *testing.T) {
	suite.OnBoth(t, "auditor", func(t *testing.T, auditor batchtest.Program) {
		dir := t.TempDir()
		p := auditor.Start(t, dir, []string{"WO_DATA=data"})
		proceed := func(state string, fileSize uint64) {
			p.Expect("waiting for " + state)
			require.NoError(t, unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: fileSize, Max: unix.RLIM_INFINITY}, nil))
			require.NoError(t, os.WriteFile(filepath.Join(dir, state), nil, 0o666))
		}
		proceed("full", 16<<10)
		p.Expect("9 wal commit failed", "9 wal commit failed", "9 wal commit failed")
		proceed("room", unix.RLIM_INFINITY)
		got := p.Finish()
		assert.Equal(t, "13 actor died during call\n4\n", got.Stdout, "any other trap 9 still kills")
		assert.Equal(t, 7, strings.Count(got.Stderr, "an actor lost a message"), got.Stderr)
	})
}
