// Package golden holds whole programs with their generated Go and their results,
// and the tests that hold both back ends to them.
//
// A case is a txtar file in a folder of testdata: a line on what it shows, then
// the program's files, then some of these sections:
//
//	args         the program's arguments
//	stdout       its exact output; empty if absent
//	stderr       texts, one a line, that must each occur in standard error
//	status       its exit status; 0 if absent
//	restarted    the exact output of a second run on the store that the first
//	             left, which is tried with every pair of back ends
//	errors       for a program that must be rejected: texts that must each occur
//	             in the diagnostics
//	diagnostics  the errors and warnings, as the user sees them
//	go/NAME      a file of the generated Go; with the framework, only those made
//	             from the case's own files
//
// The last two kinds are snapshots, which
//
//	go test ./golden -update
//
// rewrites. The others say what is right, so nothing rewrites them.
package golden
