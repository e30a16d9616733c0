package facts

import (
	"go/types"
	"slices"
	"strings"

	"wo/frontend/typed"
)

// A GoClass says what a call of Go does to the step, and the task, that makes it.
type GoClass uint8

// The classes.
const (
	GoComputes GoClass = iota // the world cannot see it
	GoWaits                   // it takes a context, sleeps or uses the network
	GoActs                    // anything else, which must not run ahead of the disk
)

// ClassOfGo returns the class of the calls of fn.
func ClassOfGo(fn *typed.GoFunc) GoClass {
	pkg, owner := homeOf(fn)
	name := fn.Object.Name()
	switch {
	case fn.Context || pkg == "time" && name == "Sleep":
		return GoWaits
	case isUnder(pkg, networkPackages) && usesNetwork(owner, name):
		return GoWaits
	case !Computes(pkg) && !slices.Contains(networkData[pkg], owner) && !slices.Contains(networkData[pkg], owner+"."+name):
		return GoActs
	case holds(fn, isSink): // json.Encoder is as outward as what it writes to
		return GoActs
	}
	return GoComputes
}

// homeOf returns the package of fn's receiver, and the name of its type. For a
// function it returns its own package. A method may come from an embedded type.
func homeOf(fn *typed.GoFunc) (importPath, owner string) {
	var home types.Object = fn.Object
	if fn.Receiver != nil {
		t := types.Unalias(fn.Receiver.Go)
		if pointer, ok := t.(*types.Pointer); ok {
			t = types.Unalias(pointer.Elem())
		}
		if named, ok := t.(*types.Named); ok {
			home, owner = named.Obj(), named.Obj().Name()
		}
	}
	if home.Pkg() == nil { // error, whose method may be anyone's
		return "", owner
	}
	return home.Pkg().Path(), owner
}

// Each entry in these lists stands for its subpackages too.
var (
	// The start of an inert package does nothing that another could notice.
	inertPackages = []string{"bytes", "cmp", "errors", "math", "path", "regexp", "strconv", "strings", "unicode", "net/url"}

	computingPackages = append([]string{
		"crypto", "encoding", "hash", "time", "net/mail", "net/netip", "golang.org/x/crypto", "golang.org/x/text",
	}, inertPackages...)

	networkPackages = []string{
		"net", "crypto/tls", "database/sql", "log/syslog", "golang.org/x/net", "golang.org/x/crypto/acme", "golang.org/x/crypto/ssh",
	}
)

func isUnder(importPath string, packages []string) bool {
	return slices.ContainsFunc(packages, func(pkg string) bool { return strings.HasPrefix(importPath+"/", pkg+"/") })
}

// IsInert reports whether a package can be left out of a program that calls none of it.
func IsInert(importPath string) bool { return isUnder(importPath, inertPackages) }

// Computes reports whether the world cannot see what a package does by itself.
func Computes(importPath string) bool {
	return isUnder(importPath, computingPackages)
}

// usesNetwork tells, by Go's habits of naming, the calls of a network package that reach a peer.
func usesNetwork(owner, name string) bool {
	if owner == "" {
		return slices.Contains([]string{"Get", "Head", "Post", "PostForm", "SendMail", "NewClient", "NewClientConn"}, name) ||
			slices.ContainsFunc([]string{"Dial", "Listen", "Lookup", "Resolve", "Serve"}, func(verb string) bool { return strings.HasPrefix(name, verb) })
	}
	peers := []string{"Client", "Conn", "Dialer", "Listener", "Resolver", "RoundTripper", "Server", "Session", "Transport", "DB", "Row", "Rows", "Stmt", "Tx"}
	isLocal := strings.HasPrefix(name, "Set") || strings.HasSuffix(name, "Addr")
	return !isLocal && slices.ContainsFunc(peers, func(peer string) bool { return strings.HasSuffix(owner, peer) })
}

// networkData lists what only computes in the network packages: types, and functions after a dot.
var networkData = map[string][]string{
	"net":      {"IP", "IPMask", "IPNet", ".JoinHostPort", ".ParseCIDR", ".ParseIP", ".SplitHostPort"},
	"net/http": {"Cookie", "Header", "Request.SetBasicAuth", ".CanonicalHeaderKey", ".DetectContentType", ".NewRequest", ".ParseTime", ".StatusText"},
}

// isSink reports whether t is how Go code is handed somewhere to write.
func isSink(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "io" && strings.Contains(named.Obj().Name(), "Write")
}

// isCode reports whether a value of t may be anyone's code.
func isCode(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Signature, *types.Interface, *types.Chan:
		return true
	}
	return false
}

// holds reports whether the receiver or a parameter of fn can hold a value whose type matches.
func holds(fn *typed.GoFunc, matches func(types.Type) bool) bool {
	seen := map[types.Type]bool{}
	var within func(types.Type) bool
	within = func(t types.Type) bool {
		if t = types.Unalias(t); seen[t] {
			return false
		} else if seen[t] = true; matches(t) {
			return true
		}
		var parts []*types.Var
		switch t := t.Underlying().(type) {
		case *types.Tuple:
			parts = slices.Collect(t.Variables())
		case *types.Struct:
			parts = slices.Collect(t.Fields())
		case interface{ Elem() types.Type }:
			return within(t.Elem())
		}
		return slices.ContainsFunc(parts, func(part *types.Var) bool { return within(part.Type()) })
	}
	return within(fn.Object.Signature().Params()) || fn.Receiver != nil && within(fn.Receiver.Go)
}
