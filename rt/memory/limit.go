package memory

import (
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
)

// unlimited stands for a limit that is not set, or not known.
const unlimited = math.MaxInt64

// A limit is one bound that the system puts on the process.
type limit struct {
	name string // as it reads in a message
	size int64  // the most that Go's runtime can have
	free int64  // how much more can be had now, given all that share it
}

// Available returns how many more bytes this process may take before it, its container
// or the machine runs short. It is [math.MaxInt64] where nothing is known of those.
func Available() int64 {
	h, free := readHeap(), int64(unlimited)
	for _, l := range systemLimits(h) {
		free = min(free, l.free)
	}
	if soft := softLimit(); soft != unlimited {
		free = min(free, soft-h.footprint())
	}
	return max(free, 0)
}

// linuxLimits reads the limits from the files under root. mapped is all that Go has mapped.
func linuxLimits(root fs.FS, mapped int64) (limits []limit) {
	read := func(name string) string {
		content, _ := fs.ReadFile(root, name) // a file that is absent sets no limit
		return string(content)
	}
	machine := read("proc/meminfo")
	if total, ok := number(machine, "MemTotal:"); ok {
		free, ok := number(machine, "MemAvailable:")
		if !ok {
			free = total
		}
		limits = append(limits, limit{"the machine's memory", total << 10, free << 10})
	}

	// These count address space, of which the executable and the stacks of C threads have some.
	rlimits := read("proc/self/limits")
	for _, r := range []struct{ name, row, usage string }{
		{"ulimit -d", "Max data size", "VmData:"},
		{"ulimit -v", "Max address space", "VmSize:"},
	} {
		if size, ok := number(rlimits, r.row); ok {
			used, _ := number(read("proc/self/status"), r.usage)
			limits = append(limits, limit{r.name, size - max(used<<10-mapped, 0), size - used<<10})
		}
	}

	for line := range strings.Lines(read("proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		if version, ok := cgroupVersions[controller]; ok && path.IsAbs(group) {
			limits = append(limits, version.limits(read, path.Clean(group))...)
		}
	}
	return limits
}

// A cgroupVersion says where one version of control groups keeps its figures.
type cgroupVersion struct {
	mount, usage string
	caps         []string
	caches       []string // the rows of memory.stat that the kernel can take back
}

// cgroupVersions is keyed by the controller that /proc/self/cgroup names.
var cgroupVersions = map[string]cgroupVersion{
	"":       {"sys/fs/cgroup", "memory.current", []string{"memory.max", "memory.high"}, []string{"active_file ", "inactive_file "}},
	"memory": {"sys/fs/cgroup/memory", "memory.usage_in_bytes", []string{"memory.limit_in_bytes"}, []string{"total_active_file ", "total_inactive_file "}},
}

// limits returns those of a group and of all above it. A container may see only
// the top one, which is then its own.
func (v cgroupVersion) limits(read func(name string) string, group string) (limits []limit) {
	const none = 1 << 62 // version 1 has a huge number for that
	dir := path.Join(v.mount, group)
	for _, file := range v.caps {
		if size, ok := number(read(dir+"/"+file), ""); ok && size < none {
			used, _ := number(read(dir+"/"+v.usage), "")
			stat := read(dir + "/memory.stat")
			for _, row := range v.caches {
				cached, _ := number(stat, row)
				used -= cached
			}
			limits = append(limits, limit{"the container's limit", size, size - used})
		}
	}
	if group == "/" {
		return limits
	}
	return append(limits, v.limits(read, path.Dir(group))...)
}

// number returns what follows label on the first line that starts with it, if that is a number.
func number(text, label string) (int64, bool) {
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, label); found {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, err := strconv.ParseInt(word, 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}
