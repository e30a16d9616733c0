package memory

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestLinuxLimits(t *testing.T) {
	const container = "the container's limit"
	for name, c := range map[string]struct {
		files map[string]string
		want  []limit
	}{
		"nothing is mounted": {},
		"the machine": {
			map[string]string{"proc/meminfo": "MemTotal:        8 kB\nMemFree:   1 kB\nMemAvailable:    3 kB\n"},
			[]limit{{"the machine's memory", 8192, 3072}},
		},
		"rlimits, less what is not Go's": {
			map[string]string{
				"proc/self/limits": "Max data size             10240      unlimited   bytes\nMax address space         unlimited   unlimited   bytes\n",
				"proc/self/status": "VmSize:\t 900 kB\nVmData:\t   3 kB\n",
			},
			[]limit{{"ulimit -d", 8192, 7168}},
		},
		"version 2, with a limit on the slice above": {
			map[string]string{
				"proc/self/cgroup":                         "0::/a.slice/b:c\n",
				"sys/fs/cgroup/a.slice/b:c/memory.max":     "max\n",
				"sys/fs/cgroup/a.slice/b:c/memory.high":    "900\n",
				"sys/fs/cgroup/a.slice/b:c/memory.current": "100\n",
				"sys/fs/cgroup/a.slice/memory.max":         "1000\n",
				"sys/fs/cgroup/a.slice/memory.current":     "990\n",
				"sys/fs/cgroup/a.slice/memory.stat":        "anon 600\ninactive_file 300\nactive_file 90\n",
			},
			[]limit{{container, 900, 800}, {container, 1000, 400}},
		},
		"version 1, in a container that sees only its own group": {
			map[string]string{
				"proc/self/cgroup": "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n0::/\n",
				"sys/fs/cgroup/memory/docker/memory.limit_in_bytes": "9223372036854771712\n",
				"sys/fs/cgroup/memory/memory.limit_in_bytes":        "500\n",
				"sys/fs/cgroup/memory/memory.usage_in_bytes":        "450\n",
				"sys/fs/cgroup/memory/memory.stat":                  "inactive_file 1\ntotal_inactive_file 50\n",
			},
			[]limit{{container, 500, 100}},
		},
	} {
		root := fstest.MapFS{}
		for name, content := range c.files {
			root[name] = &fstest.MapFile{Data: []byte(content)}
		}
		assert.Equal(t, c.want, linuxLimits(root, 1024), name)
	}
}
