package info

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"logdump/trail/ogg"
	"logdump/trail/text"
)

// This file accounts for the lines that give no checkpoint. A line that fits one of
// the listings names a process. One that fits none but still speaks of a process is
// an error. All others are prompts, banners and details.

var lineParts = strings.NewReplacer(
	"<kind>", `(?P<kind>(?i:REPLICAT|EXTRACT|DISTPATH))`,
	"<status>", `(?P<status>(?i:`+statusWords+`))`,
	"<start>", `(?P<status>(?i:START|STARTING|STARTED))`,
	"<sent>", `(?P<status>Sending)`,
	"<name>", `(?P<name>[\w$#-]+)`,
	// GoldenGate prints a group's name in capitals, which tells it from the words of a sentence.
	"<NAME>", `(?P<name>[A-Z][A-Z\d_$#-]*)`,
	"<end>", `(?:$|[ ,.:;)'"])`,
)

// rowOfThread has the id, group name, process id and status that DETAIL shows for a thread of a coordinated Replicat.
const rowOfThread = `\d+ \S+\d{3} \d+ <status>`

var listings = sync.OnceValue(func() (compiled []*regexp.Regexp) {
	for _, form := range []string{
		`\b<kind> <status> <name>`,                             // a row of INFO ALL
		`\b<kind> (?:group )?<name> <start>\.$`,                // the Admin Client's answer to START
		`> ?<start> <kind> <name><end>`,                        // that command, in case no answer follows
		`^<sent> \w+ request to <kind> (?:group )?<name><end>`, // only one that runs is sent a request
		`^<kind> <name>:? <status>\.?$`,                        // the answer to STATUS or START
		`^<kind> [A-Z]+ <NAME><end>`,                           // a row with a new status
		`\b(?i:INFO) <kind> <name><end>`,                       // the command itself, in case no answer follows
		`^<kind> <name>(?:,|$)`,                                // the end of such a command
		`\b<kind>:? (?:group )?<NAME><end>`,                    // a message
		`(?:^| )[A-Z]+ <status> <NAME><end>`,                   // a row of a new program
		`^\w+ <status> <name>$`,                                // the same in small letters
		`^[A-Z]+ [A-Z]+ <NAME><end>`,                           // the same with a new status
		`/(?:replicats|extracts|sources)/<NAME>/`,              // a request, in case no reply follows
		`^<name> <status>$`,                                    // a path in a list of paths
		`^(?i:Path Name): <name>(?: Status: <status>)?$`,       // a path by itself
	} {
		compiled = append(compiled, regexp.MustCompile(lineParts.Replace(form)))
	}
	return compiled
})

var (
	// harmless finds services, which read no trail by themselves, and lines that only look as if they named a process.
	harmless = text.LazyRegexp(lineParts.Replace(`^(?i:(MANAGER|JAGENT|\w*SRVR) (is )?<status>($| \()|(ERROR: )?No \w+ groups found|` +
		`Extract (Source|Trail)\b|` + rowOfThread + `)`))
	brokenHeading = text.LazyRegexp(lineParts.Replace(`(?i:Last Started|Status <status>)`))
	// What a command that failed would have shown is not known.
	failedCommand   = text.LazyRegexp(`(?i)^(curl|wget|ssh|-?bash):|^<(!doctype|html)|Connection (refused|timed out|reset)|Permission denied`)
	promptOrHeading = text.LazyRegexp(`^$|^([^<\s]*|\[.*\]|PS .*)[$#>]( |$)|^(GGSCI|OGG) \(|^Program Status Group`)
	// What INFO showed does not hold after these.
	changesProcess = text.LazyRegexp(`(?i)^(GGSCI|OGG) \(.*> ?(ALTER|ADD) |\b(altered|added)\.$`)
	// STARTING counts only in capitals, as SHOWCH has the word in a sentence.
	speaksOfProcess = text.LazyRegexp(lineParts.Replace(`^<kind>( \w|$)|\bERROR\b|(^| )(STARTING|(?i:RUNNING|PAUSED|STOPPED|ABENDED|KILLED))<end>`))
)

// readLines returns the processes that the lines of t name. If strict, any other line must be a prompt or a heading.
func readLines(t ogg.Pasted, strict bool) (listed []*Process, err error) {
	joined := strings.ReplaceAll(string(t), "\nStatus: ", " Status: ") // that of the path above it
	lines := strings.Split(joined, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if changesProcess().MatchString(line) {
			return nil, fmt.Errorf("the line %.100q changes a process; save the output of INFO again, by itself", line)
		}
		rest := harmless().ReplaceAllString(line, "")
		found := listedIn(rest)
		isStray := strict && rest == line && !promptOrHeading().MatchString(line)
		notUnderstood := len(found) == 0 && (isStray || speaksOfProcess().MatchString(rest))
		if notUnderstood || brokenHeading().MatchString(rest) || failedCommand().MatchString(rest) {
			return nil, fmt.Errorf("cannot tell what the line %.100q says of a process; correct it, or take it out if it names no reader", line)
		}
		// A name that ends its line may go on in the next.
		if len(found) == 1 && i+1 < len(lines) && strings.HasSuffix(strings.ToUpper(line), found[0].Name) {
			nextWord, _, _ := strings.Cut(strings.ReplaceAll(lines[i+1], ",", " "), " ")
			found[0].uncutName = found[0].Name + strings.ToUpper(nextWord)
		}
		listed = append(listed, found...)
	}
	isAll := func(p *Process) bool { return p.Name == "ALL" || p.uncutName == "ALL" } // as in INFO DISTPATH ALL
	return slices.DeleteFunc(listed, isAll), nil
}

// listedIn returns the processes of one line. There are several where a web page has joined the rows of a table.
func listedIn(line string) (listed []*Process) {
	for _, form := range listings() {
		for _, at := range form.FindAllStringSubmatchIndex(line, -1) {
			field := func(name string) string {
				return strings.ToUpper(string(form.ExpandString(nil, "${"+name+"}", line, at)))
			}
			p := &Process{Name: field("name"), Kind: ogg.Kind(field("kind")), Status: parseStatus(field("status")), OnlyListed: true}
			p.readType(line[at[1]:])
			listed = append(listed, p)
		}
		if len(listed) > 0 {
			break
		}
	}
	return listed
}

// readType reads the Admin Client's column of types, if the rest of a row starts with that.
func (p *Process) readType(rest string) {
	word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	mode := Mode(strings.ToLower(word))
	switch {
	case p.Kind != ogg.Replicat:
		p.NoTrail = p.Kind == ogg.Extract && mode == Integrated
	case mode == Integrated, mode == Coordinated, mode == Parallel:
		p.Mode = mode
	case mode == "nonintegrated", mode == "classic":
		p.Mode = Classic
	default:
		p.Mode = UnknownMode
	}
}
