package site

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/query/balance"
	"logdump/trail/text"
)

// Step is one thing to do, with its commands.
type Step struct {
	Text     string
	Commands []string
}

// Steps says how to get from today's layout to the plan, with nothing lost or doubled. The trail is the one that was weighed.
func (p *Proposal) Steps(trail string) []Step {
	if len(p.Moves)+len(p.Added)+len(p.Retired) == 0 && p.Target != balance.Coordinated {
		return nil
	}
	var steps []Step
	if p.Site.Kind == ogg.Extract {
		steps = p.extractSteps()
	} else {
		steps = p.replicatSteps(trail)
	}
	if len(p.Retired) > 0 {
		steps = append(steps, Step{"Delete the groups that have nothing left. Started again, they would double rows.", p.each("DELETE", p.Retired)})
	}
	return append(steps, Step{"Start the groups, and whatever else was stopped.", p.each("START", p.Kept, p.Added)})
}

func (p *Proposal) each(verb string, groups ...[]string) (commands []string) {
	for _, group := range slices.Concat(groups...) {
		commands = append(commands, fmt.Sprintf("%s %s %s", verb, p.Site.Kind, group))
	}
	return commands
}

func (p *Proposal) replicatSteps(trail string) []Step {
	steps := []Step{
		{"Stop the Extract or pump that writes the trail. Let each group reach the end, and stop it.", p.each("STOP", p.Kept, p.Retired)},
		{"Save the output of INFO as info.txt, and check it. Go on only if CUTOVER says that the trail is consumed.",
			append(p.each("INFO", p.Kept, p.Retired), fmt.Sprintf("logdump %s -c 'cutover from info.txt'", shellWord(trail)))},
		p.editStep(),
	}
	add := Step{Text: "Add the new groups, with the checkpoint table of the old ones, at the position of CUTOVER's merge."}
	for i, b := range p.blocks {
		options := ""
		if i == 0 && p.Target == balance.Coordinated {
			options = fmt.Sprintf(" COORDINATED MAXTHREADS %d,", len(p.Processes))
		}
		if b.today < 0 {
			add.Commands = append(add.Commands, fmt.Sprintf("ADD REPLICAT %s,%s EXTTRAIL %s", b.name, options, trail),
				fmt.Sprintf("ALTER REPLICAT %s, EXTSEQNO <seqno>, EXTRBA <rba>", b.name))
		}
	}
	if p.Target == balance.Coordinated && p.blocks[0].today >= 0 {
		steps = append(steps, Step{Text: fmt.Sprintf("If INFO shows a MAXTHREADS below %d, delete %s and add it again with that many, at the position of CUTOVER's merge.",
			len(p.Processes), p.blocks[0].name)})
	}
	if add.Commands != nil {
		steps = append(steps, add)
	}
	return steps
}

var plainPath = text.LazyRegexp(`^[\w./:\\-]+$`)

func shellWord(path string) string {
	if plainPath().MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func (p *Proposal) extractSteps() []Step {
	checkpoints := p.each("INFO", p.Kept, p.Retired)
	for i := range checkpoints {
		checkpoints[i] += ", SHOWCH"
	}
	steps := []Step{
		{"Stop the groups at one point: pumps at the end of their trail, with its writer stopped, or primary Extracts while the source is idle.",
			p.each("STOP", p.Kept, p.Retired)},
		{"Save the output of INFO as info.txt, and check it. Go on only if CUTOVER says that the pumps' trail is consumed, or that the Extracts' checkpoints agree.",
			append(checkpoints, "logdump -c 'cutover from info.txt'")},
		p.editStep(),
	}
	if len(p.Added) > 0 {
		steps = append(steps, Step{Text: "Add " + strings.Join(p.Added, ", ") + ". A new group needs a trail of its own, and the ALTER commands that CUTOVER printed."})
	}
	return append(steps, Step{Text: "A table that moves goes to another trail. Let the readers of today's trails reach the end, then make a reader of its new trail map it."})
}

func (p *Proposal) editStep() Step {
	text := fmt.Sprintf("Put each block that AS %s prints at the end of its group's file. Take out the old statements, exclusions, switches, "+
		"SOURCECATALOG and DDL, also those that includes and macros bring in.", p.Target)
	for _, b := range p.blocks {
		if b.today < 0 {
			text += fmt.Sprintf(" For %s, start from a copy of %s with the group's name changed.", b.name, p.Site.Files[b.parent].Paths[0])
		}
	}
	return Step{Text: text}
}
