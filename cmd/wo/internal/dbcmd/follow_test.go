package dbcmd

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFollowAndRestore(t *testing.T) {
	exported := workspace(t)
	mustRun(t, "", "compact data") // which upgrades it
	stopped, stop := context.WithCancel(t.Context())
	stop()
	follow := New()
	follow.SetErr(io.Discard)
	follow.SetArgs([]string{"follow", "--keep", "30d", "data", "copy"})
	require.NoError(t, follow.ExecuteContext(stopped))

	assert.Contains(t, mustRun(t, "", "restore copy last"), "restored 4 rows in 2 tables to last")
	mustRun(t, "", "restore --at "+time.Now().In(time.FixedZone("", -3600)).Format(time.RFC3339Nano)+" copy now")
	assert.Equal(t, exported, mustRun(t, "", "export last"))
	assert.Equal(t, exported, mustRun(t, "", "export now"))

	t.Setenv("AWS_ACCESS_KEY_ID", "")
	for args, want := range map[string]string{
		"restore copy last":                          "already holds a store",
		"restore data new":                           "holds no whole copy",
		"restore --at 0001-01-01T00:00:00Z copy new": "goes back only to",
		"restore --at 2027-01-01T00:00:00 copy new":  "with its zone",
		"restore --at= copy new":                     "with its zone",
		"restore s3://bucket new":                    "set AWS_ACCESS_KEY_ID",
		"follow data gs://bucket":                    "gs:// URL",
		"follow --keep 0d data copy":                 "a second or more",
	} {
		_, err := run("", args)
		assert.ErrorContains(t, err, want, args)
	}
	assert.NoDirExists(t, "new")
}
