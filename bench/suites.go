package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// The usual size of each kernel takes hand-written Go about 0.1 s.
var kernels = []struct {
	name string
	size int
}{
	{"recursion", 40000}, {"sieve", 1000}, {"matrix", 600}, {"floats", 1000000}, {"allocation", 3000},
	{"word-count", 5000000}, {"append", 5000}, {"queue", 200}, {"unions", 80000}, {"interfaces", 40000},
	{"sort", 200}, {"quicksort", 200}, {"parse", 1000}, {"try", 20000000},
	{"function-values", 40000}, {"generics", 25000}, {"instructions", 1500000}, {"fifo", 30000000},
}

// Interpreters get this much less of each.
const interpreterShare = 20

func all(target float64) map[string]float64 { return map[string]float64{"": target} }

func suites(w *workshop) (list []suite) {
	list = append(list, kernelSuites(w)...)
	list = append(list,
		suite{
			name: "json", size: 100000, ours: bothBackEnds(w, w.selfTimed, "programs/json"),
			peers: []peer{{side: w.selfTimed("encoding/json", w.goProgram("./peers/json")), targets: all(2)}},
		},
		suite{
			name: "html", size: 2000, ours: bothBackEnds(w, w.selfTimed, "programs/html"),
			peers: []peer{{side: w.selfTimed("html/template", w.goProgram("./peers/html")), targets: all(5)}},
		},
		suite{
			name: "gocall", size: 20000000, ours: []side{w.selfTimed("built", w.compiled("programs/gocall"))},
			peers: []peer{{side: w.selfTimed("Go", w.goProgram("./peers/gocall")), targets: map[string]float64{"strings.Index": 0.95}}},
		},
		suite{
			name: "actors", size: 2000000, ours: bothBackEnds(w, w.selfTimed, "programs/actors"),
			peers: []peer{{side: w.selfTimed("channels", w.goProgram("./peers/channels")), targets: all(1)}},
		},
		suite{
			name: "tables", size: 200000, ours: alsoWithActors(w, w.selfTimed, "programs/tables"),
			peers: []peer{
				{side: w.selfTimed("SQLite", w.goProgram("./peers/tables")), targets: map[string]float64{
					"": 5, "lookup-by-id": 10, "lookup-by-number": 10, "lookup-by-text": 10, "probe-100-rows": 12, "scan": 14,
					"bulk-load": 8, "bulk-load-texts": 8, "sum-of-10-rows": 8, "range-10-rows": 8, "commit": 1.25,
				}},
				{side: w.selfTimed("bare driver", w.goProgram("./peers/tables").with("-bare"))},
				{side: w.selfTimed("bare sync", w.goProgram("./peers/baresync")), targets: all(0.85)},
			},
		},
		suite{
			name: "queries", size: 1000000, ours: bothBackEnds(w, w.selfTimed, "programs/queries"),
			peers: []peer{{side: w.selfTimed("SQLite", w.goProgram("./peers/queries"))}},
		},
		suite{
			name: "search", size: 100000, ours: bothBackEnds(w, w.selfTimed, "programs/search"),
			peers: []peer{{side: w.selfTimed("FTS5", w.goProgram("./peers/search")), targets: all(2)}},
		},
		suite{
			name: "http", size: 10000, ours: alsoWithActors(w, w.underLoad, "programs/web"),
			peers: []peer{{side: w.underLoad("net/http", w.goProgram("./peers/web")), targets: map[string]float64{
				"http-order": 7.5, "http-order-p99": 1, "http-list": 2.2, "http-row": 0.95,
			}}},
		},
		conduitSuite(w),
		suite{
			name: "logged", size: 10000,
			ours:  []side{w.underLoad("logged", w.compiled("-D", "LOGGED", "programs/web"))},
			peers: []peer{{side: w.underLoad("plain", w.compiled("programs/web")), targets: map[string]float64{"http-order": 0.75}}},
		},
		suite{
			name: "jobs", size: 4000, ours: bothBackEnds(w, w.selfTimed, "programs/jobs"),
			peers: []peer{{side: w.selfTimed("goqite", w.goProgram("./peers/jobs")), targets: all(5)}},
		},
		suite{
			name: "river", size: 32000, ours: bothBackEnds(w, w.selfTimed, "programs/typedjobs"),
			peers: []peer{{side: w.onPostgres("River", w.goProgram("./peers/river")), targets: all(10)}},
		})
	return slices.Concat(list, clusterSuites(w), compilerSuites(w))
}

func bothBackEnds(w *workshop, measure func(string, program) side, source string) []side {
	return []side{measure("built", w.compiled(source)), measure("VM", w.interpreted(source))}
}

func alsoWithActors(w *workshop, measure func(string, program) side, source string) []side {
	return append(bothBackEnds(w, measure, source), measure("with actors", w.compiled("-D", "ACTORS", source)))
}

func kernelSuites(w *workshop) (list []suite) {
	const source, script = "programs/kernels", "peers/lua/kernels.lua"
	goMean := &mean{"Go", 1 / 1.15}
	for _, k := range kernels {
		list = append(list, suite{
			name: "go/" + k.name, size: k.size, ours: []side{w.selfTimed("built", w.compiled(source).with(k.name))},
			peers: []peer{{w.selfTimed("Go", w.goProgram("./peers/kernels").with(k.name)), all(1 / 1.25), goMean}},
		})
	}

	type interpreter struct {
		program
		*mean
	}
	interpreters := []interpreter{{w.goProgram("./peers/gopherlua"), &mean{"gopher-lua", 3}}}
	if _, err := exec.LookPath("lua5.4"); err == nil {
		interpreters = append(interpreters, interpreter{installed("lua5.4"), &mean{"lua5.4", 1 / 1.5}})
	} else {
		fmt.Fprintln(os.Stderr, "bench: lua5.4 is not installed, so its rows are left out")
	}
	for _, k := range kernels {
		s := suite{name: "vm/" + k.name, size: k.size / interpreterShare, ours: []side{w.selfTimed("VM", w.interpreted(source).with(k.name))}}
		for _, lua := range interpreters {
			s.peers = append(s.peers, peer{side: w.selfTimed(lua.name, lua.with(script, k.name)), mean: lua.mean})
		}
		list = append(list, s)
	}
	return list
}
