package journal

import "slices"

// GrowCommit readies a commit, which may be empty, for appending an operation.
func GrowCommit(commit []byte) []byte {
	const usualOp = 256
	if len(commit) == 0 {
		return openFrame(commit) // so that it can be written without being copied
	}
	if cap(commit)-len(commit) < usualOp { // append's gentler growth would copy a big one five times over
		return regrown(commit, 2*len(commit)+usualOp)
	}
	return commit
}

// regrown copies in pieces. A large allocation often starts a collection, which cannot stop
// a goroutine in the middle of a copy, and slows it severalfold with signals until it can.
func regrown(commit []byte, size int) []byte {
	grown := make([]byte, 0, size)
	for piece := range slices.Chunk(commit, 16<<10) {
		grown = appendPiece(grown, piece)
	}
	return grown
}

// appendPiece is a call, at which a goroutine can be stopped.
//
//go:noinline
func appendPiece(b, piece []byte) []byte { return append(b, piece...) }

// Ops returns the operations of a commit that was made with [GrowCommit], or is empty.
func Ops(commit []byte) []byte { return commit[min(len(commit), HeaderSize):] }
