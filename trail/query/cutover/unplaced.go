package cutover

import (
	"fmt"
	"slices"

	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/ogg/params"
	"logdump/trail/text"
)

// Group is a Replicat, or an Extract, which may be a pump.
type Group struct {
	Name string
	Kind ogg.Kind
}

// Unplaced is the groups that the input names with no trail and no checkpoint. Any of them may read the trail.
type Unplaced struct {
	// Listed are the Replicats of INFO ALL. They exist, so it cannot be told that a trail is consumed, or that a file can go.
	Listed []Group
	// Possible have only a parameter file, which outlives its group, or are the Extracts of INFO ALL, of which
	// one is always no pump. So the answers stand, with a condition.
	Possible []Group
}

// FindUnplaced looks through an INFO text and parameter files. Readers may have been typed, and be in neither.
func FindUnplaced(readers []Reader, processes []*info.Process, files []*params.File) (u Unplaced) {
	for _, p := range processes {
		if p.OnlyListed && p.Kind == ogg.Extract {
			u.Possible = append(u.Possible, Group{p.Name, p.Kind})
		} else if p.OnlyListed {
			u.Listed = append(u.Listed, Group{p.Name, p.Kind})
		}
	}
	for _, f := range files {
		if !slices.ContainsFunc(readers, func(r Reader) bool { return r.Name == f.Group }) &&
			!slices.ContainsFunc(processes, func(p *info.Process) bool { return p.Name == f.Group }) {
			u.Possible = append(u.Possible, Group{f.Group, f.Kind})
		}
	}
	return u
}

// SetUnplaced takes back what those groups put in doubt. A merge stands, as it concerns only the readers.
func (r *Result) SetUnplaced(u Unplaced) {
	if r.Unplaced = u; len(u.Listed) > 0 {
		r.Purgeable, r.PurgeableBytes = nil, 0
	}
}

// Doubt is nil unless a group that exists may read the trail.
func (u Unplaced) Doubt() error {
	if len(u.Listed) == 0 {
		return nil
	}
	return fmt.Errorf("%s may read this trail, and INFO ALL gives no checkpoint; add the output of %s to the text", Names(u.Listed), InfoCommands(u.Listed))
}

// Names lists the first few groups.
func Names(groups []Group) string {
	var names []string
	for _, g := range groups {
		names = append(names, g.Name)
	}
	return text.FirstFew(names, 8)
}

// InfoCommands returns what to type in GGSCI for the checkpoints of one or more groups.
func InfoCommands(groups []Group) string {
	switch first := groups[0]; {
	case len(groups) == 1:
		return fmt.Sprintf("INFO %s %s", first.Kind, first.Name)
	case !slices.ContainsFunc(groups, func(g Group) bool { return g.Kind != first.Kind }):
		return fmt.Sprintf("INFO %s *", first.Kind)
	}
	return "INFO REPLICAT * and INFO EXTRACT *"
}
