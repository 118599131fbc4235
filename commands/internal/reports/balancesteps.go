package reports

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"logdump/commands/render"
	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
	"logdump/trail/query/balance"
	"logdump/trail/text"
)

// stepList writes how to get from today's layout to the plan, with nothing lost or doubled.
// Its commands can be pasted once their <blanks> are filled.
type stepList struct {
	*render.Printer
	*balance.Proposal
	trail        string   // the one that was weighed, as it is typed
	today, added []string // the names of groups
	steps        int      // written so far
}

const (
	dbLogin      = "DBLOGIN USERIDALIAS <alias>"
	alterToMerge = "ALTER %s, EXTSEQNO <seqno>, EXTRBA <rba>"
)

func printBalanceSteps(out *render.Printer, p *balance.Proposal, trail string) {
	l := &stepList{Printer: out, Proposal: p, trail: trail, today: slices.Concat(p.Kept, p.Retired)}
	for _, group := range p.Added {
		l.added = append(l.added, group.Name)
	}
	switch source := p.Site.Source(); {
	case p.Site.Kind == ogg.Replicat, source == params.FromTrail:
		l.forReaders("The steps")
	case source == params.FromLog:
		l.forExtracts("The steps")
	default: // the files do not tell
		l.forExtracts("The steps, if INFO shows that all the groups read the database's log")
		l.steps = 0
		l.forReaders("The steps, if INFO shows that all are pumps of this trail")
	}
}

func (l *stepList) add(text string, commands ...[]string) {
	l.steps++
	l.Paragraph(fmt.Sprintf("  %d. ", l.steps), text)
	for _, command := range slices.Concat(commands...) {
		l.Linef("       %s", command)
	}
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

var plainPath = text.LazyRegexp(`^[\w./:\\-]+$`)

// forReaders is for Replicats and pumps.
func (l *stepList) forReaders(title string) {
	l.Heading("%s", title)
	l.add("Stop whatever writes the trail. Let each group reach the end, and stop it.", l.each(l.today, "STOP %s"))
	trail := l.trail
	if !plainPath().MatchString(trail) {
		trail = `"` + trail + `"`
	}
	l.add("Save the output of INFO as info.txt, and check it. Go on only if CUTOVER says that the trail is consumed.",
		l.each(l.today, "INFO %s"), []string{"logdump " + trail + " cutover from info.txt"})
	l.editFiles()
	switch {
	case l.added == nil:
	case l.Site.Kind == ogg.Replicat:
		l.add("Add the new groups at the position of CUTOVER's merge, with the checkpoint table of the old ones, and the mode that INFO shows: "+
			"INTEGRATED, COORDINATED, PARALLEL or PARALLEL INTEGRATED. If it shows none, leave out the mode and its comma.",
			[]string{dbLogin}, l.each(l.added, "ADD %s, <mode>, EXTTRAIL "+l.trail+", CHECKPOINTTABLE <owner.table>", alterToMerge))
	default:
		l.add("Add the new pumps at the position of CUTOVER's merge.", l.each(l.added, "ADD %s, EXTTRAILSOURCE "+l.trail, alterToMerge))
	}
	l.finish()
}

func (l *stepList) forExtracts(title string) {
	l.Heading("%s", title)
	if l.added != nil {
		l.add("If the groups are integrated, register the new ones first, as they cannot start before that point. In a container database, add CONTAINER (<pdb>).",
			[]string{dbLogin}, l.each(l.added, "REGISTER %s DATABASE"))
	}
	l.add("Stop the groups while the source is idle, with no transaction open.", l.each(l.today, "STOP %s"))
	l.add("Save the output of INFO as info.txt, and check it. Go on only if CUTOVER says that the checkpoints agree.",
		l.each(l.today, "INFO %s, SHOWCH"), []string{"logdump cutover from info.txt"})
	l.editFiles()
	if l.added != nil {
		l.add("If the groups are integrated, add the new ones at the SCN of the current checkpoint.", l.each(l.added, "ADD %s, INTEGRATED TRANLOG, SCN <scn>"))
		l.add("If not, add them with the source of the old ones, such as TRANLOG, and give them the ALTER commands that CUTOVER printed.",
			l.each(l.added, "ADD %s, <source>, BEGIN NOW"))
	}
	l.finish()
}

func (l *stepList) finish() {
	if l.Site.Kind == ogg.Extract {
		for _, group := range l.Added {
			keyword := "EXTTRAIL"
			if group.Parent.Has("RMTTRAIL") {
				keyword = "RMTTRAIL"
			}
			l.add("Give "+group.Name+" the trail that its file names.", l.each([]string{group.Name}, "ADD "+keyword+" <trail>, %s"))
		}
		l.add("A table that moves goes to another trail. Let the readers of today's trails reach the end, then make a reader of its new trail map it.")
	}
	if len(l.Retired) > 0 {
		l.add("Delete the groups that have nothing left. Started again, they would double rows. A pump needs no login.", []string{dbLogin}, l.each(l.Retired, "DELETE %s"))
	}
	l.add("Start the groups, and whatever else was stopped.", l.each(slices.Concat(l.Kept, l.added), "START %s"))
}

// editFiles names each line of a copied file that is not known to suit a second group.
func (l *stepList) editFiles() {
	for _, group := range l.Added {
		var lines []string
		for _, s := range group.Parent.Settings {
			if s.OneGroup || !s.Known {
				lines = append(lines, s.String())
			}
		}
		from := group.Parent.Paths[0]
		to := filepath.Join(filepath.Dir(from), strings.ToLower(group.Name)+".prm")
		step := fmt.Sprintf("For %s, copy %s to %s, and change the group's name in it.", group.Name, from, to)
		if lines != nil {
			step += " Of these, change or take out what two groups must not both write or run: " + strings.Join(lines, ", ") + "."
		}
		l.add(step)
	}
	l.add(fmt.Sprintf("Put each block that AS %s prints into its group's file, where the statements stand. Take out the old %s, "+
		"also those that includes and macros bring in.", l.Target, balance.Replaced))
}
