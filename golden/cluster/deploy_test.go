//go:build full && linux

package cluster

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
	"wo/rt/db/postgres/pgtest"
	"wo/rt/db/tools"
)

func TestARollingDeploy(t *testing.T) {
	url, marks := pgtest.URL(startPostgres(t).Address), 0
	start := func(release string, on batch.BackEnd) *batchtest.Process {
		return suite.Program(release, on).Start(t, t.TempDir(), []string{"WO_DATA=" + url})
	}
	count := func(ended batch.Outcome) string {
		require.Zero(t, ended.Status, ended.Stderr)
		n, err := strconv.Atoi(strings.TrimSpace(ended.Stdout))
		require.NoError(t, err)
		marks += n
		return ended.Stderr
	}
	old := []*batchtest.Process{start("first", batch.Go), start("first", batch.VM)}
	for _, p := range old {
		p.Expect("running")
	}
	old = append(old, start("added", batch.Go))
	old[2].Expect("running at 7")

	migrated, raised := []*batchtest.Process{start("migrated", batch.Go), start("migrated", batch.VM), start("migrated", batch.Go)}, 0
	for _, p := range old {
		assert.Contains(t, count(p.Finish()), `stopping for another release, which cannot run beside this one: the migration "raise" is new`)
	}
	for _, p := range migrated {
		line := p.Line()
		if line == "raised" {
			line, raised = p.Line(), raised+1
		}
		assert.Equal(t, "running at 8", line)
	}
	assert.Equal(t, 1, raised)
	for _, p := range migrated {
		assert.NotContains(t, count(p.Stop(syscall.SIGTERM)), "stopping")
	}
	var rows strings.Builder
	require.NoError(t, tools.Store{Path: url}.ExportRows(&rows))
	assert.Contains(t, rows.String(), fmt.Sprintf(`"marks":%d`, marks))
}
