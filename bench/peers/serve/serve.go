// Package serve starts the peers that are HTTP servers.
package serve

import (
	"fmt"
	"net"
	"net/http"
	"runtime/debug"

	"wo/bench/peers/stopwatch"
)

// Forever serves the default mux on a free port, and says which in the form that the harness reads.
func Forever() {
	debug.SetGCPercent(400) // as much slack as a small heap gets in a wo server
	listener := stopwatch.Must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Println("listening on", listener.Addr())
	stopwatch.Check(http.Serve(listener, nil))
}
