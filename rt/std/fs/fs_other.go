//go:build !unix

package fs

import "os"

func inode(os.FileInfo) int64 { return 0 }

func copyAccess(*os.File, os.FileInfo) {}
