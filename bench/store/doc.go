// Package store measures the embedded store by itself, through the calls that
// generated code makes:
//
//	go test -bench Table ./store                 # rows and indexes in memory
//	go test -bench Commit ./store                # durable commits, and the bare disk
//	go test -bench Upkeep -benchtime 1x ./store  # disk use, compaction and reopening
package store
