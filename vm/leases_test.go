//go:build full

package vm

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/framework"
	"wo/frontend"
	"wo/frontend/project"
	"wo/rt"
)

const leasesProgram = `use framework/store
use jobd
use time

@table class Done { what: Text }

-- Its first attempt outlasts a lease.
class Slow {
  name: Text
  fn perform() {
    if job_attempt() == 1 { time.sleep(5000) }
    try { insert Done { what: "${self.name} in attempt ${job_attempt()}" } } catch (e) { print("caught") }
  }
}

fn take_on(name: Text) {
  later(Slow { name: name }, queue: name)
  start_workers(1, queue: name)
  while count(from j in Job where j.queue == name and j.owner != 0 select j) == 0 { time.sleep(1) }
}

-- It sends no heartbeats, as if it were paused, since it believes that it has a keeper already.
fn silent() {
  jobd.enlist("keeper", "")
  take_on("silent")
}

fn alive() { take_on("alive") }

fn rival() {
  for name in ["silent", "alive"] { start_workers(1, queue: name) }
  while pending_jobs() > 0 or count(JobOwner) > 0 { time.sleep(10) }
  print(join(from d in Done select d.what, ", "))
  let versions = table_version(Job) + table_version(JobOwner)
  time.sleep(1200)
  assert_eq(table_version(Job) + table_version(JobOwner), versions)
}
`

// A node is one process's view of a store that several use.
type node struct{ rt.Store }

func (node) Shared() bool { return true }
func (node) Close() error { return nil }

type transcript struct {
	sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	return t.text.Write(p)
}

// Only the VM can run a program as several processes on one store in memory.
func TestJobsOfASilentProcessAreFreedAndItsWritesRefused(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "main.wo")
	require.NoError(t, os.WriteFile(path, []byte(leasesProgram), 0o666))
	loaded, err := frontend.Load(path, project.Options{Framework: framework.Files})
	require.NoError(t, err)
	require.Empty(t, loaded.Diagnostics)
	p := Compile(loaded.Program, Options{})
	options := p.storeOptions()
	options.InMemory = true
	store, err := p.schema.Open(options)
	require.NoError(t, err)

	var output transcript
	for _, name := range []string{"silent", "alive", "rival"} {
		process := rt.NewProcess(node{store})
		process.Stdout, process.Stderr, process.NoSignals = &output, &output, true
		defer process.Close()
		task := process.NewTask()
		trap, _ := task.Guard(func() { p.functions[p.named(name)].call(task, 0, "test") })
		require.Nil(t, trap)
	}
	output.Lock()
	defer output.Unlock()
	assert.ElementsMatch(t, []string{
		"job 1 (Slow) has failed: attempt 1 ended with its process",
		"job 1 (Slow) was ended and undone, because it has been deleted or given to another process",
		"silent in attempt 2, alive in attempt 1",
	}, strings.Split(strings.TrimSpace(output.text.String()), "\n"))
}
