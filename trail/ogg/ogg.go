// Package ogg reads GoldenGate's text files. It has the words that they share, the patterns
// for pasted output, and DEFGEN's files. Each larger kind of file has a package below it.
package ogg

import "logdump/trail/text"

// Kind is a kind of process, as GGSCI's commands and parameter files name it.
type Kind string

// The kinds. A pump is an Extract.
const (
	Replicat Kind = "REPLICAT"
	Extract  Kind = "EXTRACT"
)

var groupName = text.LazyRegexp(`^[\w$#-]+$`)

// IsGroupName reports whether a name can go into a GGSCI command as it is.
func IsGroupName(name string) bool { return groupName().MatchString(name) }
