package batch

const (
	// Go's compiler is quickest without optimising, and, while the cores are busy anyway, on one thread.
	quickCompile = "-N -l -dwarf=false -c=1"
	// RareCollections is a setting for it too: it runs briefly, and would spend much of that collecting.
	RareCollections = "GOGC=400"
)

// QuickBuilds is an environment for the tools. They build with -trimpath and without cgo,
// for which Go compiles the standard library a second time. These settings make that
// quick, and keep a go command that a test runs itself from needing a third.
var QuickBuilds = []string{
	"CGO_ENABLED=0",
	"GOFLAGS=-trimpath '-gcflags=all=" + quickCompile + "' '-ldflags=-s -w'",
	RareCollections,
}
