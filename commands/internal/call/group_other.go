//go:build !unix

package call

import "io/fs"

func keepGroup(string, fs.FileInfo) bool { return true }
