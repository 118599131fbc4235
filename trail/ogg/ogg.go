// Package ogg has the words that GoldenGate's text files share. The packages
// below it each read one kind of file.
package ogg

import (
	"logdump/trail/text"
)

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
