package reports

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/query/balance"
	"logdump/trail/text"
)

// balanceStep is one thing to do, with commands that can be pasted once their <blanks> are filled.
type balanceStep struct {
	text     string
	commands []string
}

// stepList collects the steps for a proposal.
type stepList struct {
	*balance.Proposal
	steps []balanceStep
}

// balanceSteps says how to get from today's layout to the plan, with nothing lost or doubled. The trail is the one that was weighed.
func balanceSteps(p *balance.Proposal, trail string) []balanceStep {
	l := &stepList{Proposal: p}
	today := slices.Concat(p.Kept, p.Retired)
	var added []string
	for _, group := range p.Added {
		added = append(added, group.Name)
	}
	arePumps := slices.ContainsFunc(p.Site.Files, balance.IsPump)
	switch {
	case p.Site.Kind == ogg.Replicat:
		l.forReplicats(today, added, trail)
	case arePumps:
		l.forPumps(today, added, trail)
	default:
		l.forExtracts(today, added)
	}
	if p.Site.Kind == ogg.Extract {
		l.add("A table that moves goes to another trail. Let the readers of today's trails reach the end, then make a reader of its new trail map it.")
	}
	if len(p.Retired) > 0 {
		commands := l.each(p.Retired, "DELETE %s")
		if !arePumps {
			commands = slices.Insert(commands, 0, dbLogin)
		}
		l.add("Delete the groups that have nothing left. Started again, they would double rows.", commands...)
	}
	l.add("Start the groups, and whatever else was stopped.", l.each(slices.Concat(p.Kept, added), "START %s")...)
	return l.steps
}

const dbLogin = "DBLOGIN USERIDALIAS <alias>"

func (l *stepList) add(text string, commands ...string) {
	l.steps = append(l.steps, balanceStep{text, commands})
}

// each returns the commands for each group, with its kind and name in place of their %s.
func (l *stepList) each(groups []string, forms ...string) (commands []string) {
	for _, group := range groups {
		for _, form := range forms {
			commands = append(commands, strings.Replace(form, "%s", string(l.Site.Kind)+" "+group, 1))
		}
	}
	return commands
}

// drain brings the readers of a trail to its end.
func (l *stepList) drain(today []string, trail string) {
	l.add("Stop whatever writes the trail. Let each group reach the end, and stop it.", l.each(today, "STOP %s")...)
	if !plainPath().MatchString(trail) {
		trail = `"` + trail + `"`
	}
	l.add("Save the output of INFO as info.txt, and check it. Go on only if CUTOVER says that the trail is consumed.",
		append(l.each(today, "INFO %s"), "logdump "+trail+" cutover from info.txt")...)
}

var plainPath = text.LazyRegexp(`^[\w./:\\-]+$`)

const alterToMerge = "ALTER %s, EXTSEQNO <seqno>, EXTRBA <rba>"

func (l *stepList) forReplicats(today, added []string, trail string) {
	l.drain(today, trail)
	l.editFiles()
	if added != nil {
		l.add("Add the new groups at the position of CUTOVER's merge, with the checkpoint table of the old ones, and the mode that INFO shows: "+
			"INTEGRATED, COORDINATED, PARALLEL or PARALLEL INTEGRATED. If it shows none, leave out the mode and its comma.",
			append([]string{dbLogin}, l.each(added, "ADD %s, <mode>, EXTTRAIL "+trail+", CHECKPOINTTABLE <owner.table>", alterToMerge)...)...)
	}
}

func (l *stepList) forPumps(today, added []string, trail string) {
	l.drain(today, trail)
	l.editFiles()
	if added != nil {
		l.add("Add the new pumps at the position of CUTOVER's merge.", l.each(added, "ADD %s, EXTTRAILSOURCE "+trail, alterToMerge)...)
		l.addTrails()
	}
}

func (l *stepList) forExtracts(today, added []string) {
	if added != nil {
		l.add("If the groups are integrated, register the new ones first, as they cannot start before that point. In a container database, add CONTAINER (<pdb>).",
			append([]string{dbLogin}, l.each(added, "REGISTER %s DATABASE")...)...)
	}
	l.add("Stop the groups while the source is idle, with no transaction open.", l.each(today, "STOP %s")...)
	l.add("Save the output of INFO as info.txt, and check it. Go on only if CUTOVER says that the checkpoints agree.",
		append(l.each(today, "INFO %s, SHOWCH"), "logdump cutover from info.txt")...)
	l.editFiles()
	if added != nil {
		l.add("If the groups are integrated, add the new ones at the SCN of the current checkpoint.", l.each(added, "ADD %s, INTEGRATED TRANLOG, SCN <scn>")...)
		l.add("If not, add them with the source of the old ones, such as TRANLOG, and give them the ALTER commands that CUTOVER printed.",
			l.each(added, "ADD %s, <source>, BEGIN NOW")...)
		l.addTrails()
	}
}

func (l *stepList) addTrails() {
	var commands []string
	for _, group := range l.Added {
		keyword := "EXTTRAIL"
		if group.Parent.Has("RMTTRAIL") {
			keyword = "RMTTRAIL"
		}
		commands = append(commands, fmt.Sprintf("ADD %s <trail>, EXTRACT %s", keyword, group.Name))
	}
	l.add("Give each new group the trail that its file names.", commands...)
}

// editFiles names each line of a copied file that is not known to suit a second group.
func (l *stepList) editFiles() {
	for _, group := range l.Added {
		var own, unknown []string
		for _, s := range group.Parent.Settings {
			if s.OneGroup {
				own = append(own, s.String())
			} else if !s.Known {
				unknown = append(unknown, s.String())
			}
		}
		from := group.Parent.Paths[0]
		to := filepath.Join(filepath.Dir(from), strings.ToLower(group.Name)+".prm")
		step := fmt.Sprintf("For %s, copy %s to %s, and change the group's name in it.", group.Name, from, to)
		if own != nil {
			step += " Change or take out what two groups must not both write or run: " + strings.Join(own, ", ") + "."
		}
		if unknown != nil {
			step += " Check that these, which logdump does not know, suit a second group: " + strings.Join(unknown, ", ") + "."
		}
		l.add(step)
	}
	l.add(fmt.Sprintf("Put each block that AS %s prints into its group's file, where the statements stand. Take out the old %s, "+
		"also those that includes and macros bring in.", l.Target, balance.Replaced))
}
