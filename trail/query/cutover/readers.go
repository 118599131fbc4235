package cutover

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"logdump/internal/osfile"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/ogg/params"
	"logdump/trail/text"
)

// Reader is a process that reads the trail.
type Reader struct {
	Name       string
	Checkpoint trail.Position
	// Process is what the text said of it, or nil where only a position was typed.
	Process *info.Process
	// Maps reports whether it applies a table's changes, or why that cannot be told. If nil, it may apply any.
	Maps func(table string) (bool, error)
}

// Kind returns "" where it is not known.
func (r Reader) Kind() ogg.Kind {
	if r.Process == nil {
		return ""
	}
	return r.Process.Kind
}

// Others is the processes that bear on a trail, besides its readers.
type Others struct {
	Writers []Writer
	// Unplaced may read the trail: the text gives them no checkpoint, or one in a trail that may be the same.
	Unplaced []string
	// Possible have only a parameter file, which outlives its group. So the answers stand, with a condition.
	Possible []string
}

// Writer is a process that writes the trail, and how far it has got.
type Writer struct {
	Name   string
	Status info.Status
	trail.Position
	// IsCertain is false where a reply does not name the trail that it writes.
	IsCertain bool
}

// UnplacedError is the doubt that groups with no checkpoint leave.
type UnplacedError []string

func (e UnplacedError) Error() string {
	return text.FirstFew(e, 8) + " may read this trail, and the text gives no checkpoint in it"
}

// Site is all that is known of a site's processes.
type Site struct {
	Processes []*info.Process
	Files     []*params.File
	// Typed are readers of the trail that the user names, and Elsewhere the processes that the user says read another.
	Typed     []Reader
	Elsewhere []string
}

// Select sorts out the processes that bear on one trail. There may be no reader among them.
func (s Site) Select(t *trail.Trail) (readers []Reader, others Others, err error) {
	own, err := pathsOfTrail(t, s.Processes)
	if err != nil {
		return nil, others, err
	}
	var unknown []*info.Process // may read the trail, at a place that the text does not give
	for _, p := range s.Processes {
		readsIt := slices.Contains(own, p.Trail)
		switch {
		case readsIt && p.Checkpoint != nil:
			earliest := slices.MinFunc(append([]trail.Position{*p.Checkpoint}, p.Also...), t.Compare)
			readers = append(readers, Reader{Name: p.Name, Checkpoint: earliest, Process: p})
		case readsIt, p.Trail == "" && !p.NoTrail, mayLeadTo(p.Trail, t):
			unknown = append(unknown, p)
		default: // a reader is no writer, though a pump's remote trail may have the name of its input
			others.Writers = append(others.Writers, writersOf(p, own)...)
		}
	}

	// What is typed settles one process of that name.
	settle := func(name string) (p *info.Process) {
		if i := slices.IndexFunc(unknown, func(p *info.Process) bool { return p.Name == name }); i >= 0 {
			p = unknown[i]
			unknown = slices.Delete(unknown, i, i+1)
		}
		return p
	}
	for _, typed := range s.Typed {
		typed.Process = settle(typed.Name)
		if typed.Process == nil && hasReader(readers, typed.Name) {
			return nil, others, fmt.Errorf("%s is named twice", typed.Name)
		}
		readers = append(readers, typed)
	}
	for _, name := range s.Elsewhere {
		readsIt := hasReader(readers, name)
		if p := settle(name); p != nil {
			readsIt = slices.Contains(own, p.Trail)
			others.Writers = append(others.Writers, writersOf(p, own)...)
		}
		if readsIt {
			return nil, others, fmt.Errorf("%s is said to read another trail, but is shown to read this one", name)
		}
	}
	for _, p := range unknown {
		isNamesake := p.Trail != "" && !slices.Contains(own, p.Trail)
		if !p.OnlyListed && !isNamesake {
			return nil, others, fmt.Errorf("the text gives no file and RBA for %s, so cannot tell where it stands", p.Name)
		}
		others.Unplaced = append(others.Unplaced, p.Name)
	}
	others.Possible = s.useFiles(readers)
	return readers, others, nil
}

func hasReader(readers []Reader, name string) bool {
	return slices.ContainsFunc(readers, func(r Reader) bool { return r.Name == name })
}

// writersOf returns a Writer for each output of a process that may be one of the own paths. An output with no name may be any.
func writersOf(p *info.Process, own []string) (writers []Writer) {
	for _, output := range p.Writes {
		if output.Trail == "" || slices.ContainsFunc(own, func(name string) bool { return mayBeSame(name, output.Trail) }) {
			writers = append(writers, Writer{p.Name, p.Status, output.Position, output.Trail != ""})
		}
	}
	return writers
}

// useFiles gives each reader the mapping of its parameter file, and returns the groups that only such a file names.
func (s Site) useFiles(readers []Reader) (possible []string) {
	for _, f := range s.Files {
		i := slices.IndexFunc(readers, func(r Reader) bool { return r.Name == f.Group })
		inText := slices.ContainsFunc(s.Processes, func(p *info.Process) bool { return p.Name == f.Group })
		if i >= 0 {
			readers[i].Maps = f.Maps
		} else if !inText && !slices.Contains(s.Elsewhere, f.Group) {
			possible = append(possible, f.Group)
		}
	}
	return possible
}

// pathsOfTrail returns the paths in the text that stand for the open trail, and its real path.
//
// The trail may be a copy from another host, so its folder need not be the text's.
// Folders count only where the text has several trails of one name: then the
// open one is that whose path ends most like its own.
func pathsOfTrail(t *trail.Trail, processes []*info.Process) ([]string, error) {
	if len(processes) == 0 {
		return nil, nil
	}
	prefix, ok := t.Prefix()
	if !ok {
		return nil, fmt.Errorf("%s is not named as a trail's files are, so cannot tell which processes read it; type their positions", t.Name())
	}
	prefix = filepath.ToSlash(prefix)

	var named, best []string // the paths with the trail's name, and those of them that end most like its own
	most := 1
	sameFolder := len(prefix) // a score higher than any count of parts
	for _, p := range processes {
		n := sharedEnd(p.Trail, prefix)
		if n == 0 || slices.Contains(named, p.Trail) {
			continue
		}
		named = append(named, p.Trail)
		if path.IsAbs(p.Trail) && osfile.Same(filepath.FromSlash(path.Dir(p.Trail)), filepath.FromSlash(path.Dir(prefix))) {
			n = sameFolder
		}
		if n > most {
			best, most = nil, n
		}
		if n == most {
			best = append(best, p.Trail)
		}
	}
	for _, one := range best {
		if most < sameFolder && slices.ContainsFunc(best, func(other string) bool { return !mayBeSame(one, other) }) {
			return nil, fmt.Errorf("cannot tell which of the text's trails is the open one: %s; keep only its processes in the text, or type their positions", strings.Join(best, ", "))
		}
	}
	best = append(best, prefix)
	own := slices.DeleteFunc(named, func(name string) bool {
		return !slices.ContainsFunc(best, func(b string) bool { return mayBeSame(name, b) })
	})
	return append(own, prefix), nil
}

// mayLeadTo reports whether a path has a trail's name, and is not shown to be another trail.
// Another folder proves nothing by its name, as it may be a link, a mount, or the same one as another host sees it.
func mayLeadTo(name string, t *trail.Trail) bool {
	prefix, _ := t.Prefix()
	if !strings.EqualFold(path.Base(name), filepath.Base(prefix)) || name == "" {
		return false
	}
	other := filepath.FromSlash(name)
	if !filepath.IsAbs(other) {
		other = filepath.Join(prefix, "..", "..", other) // from GoldenGate's home, which holds the trail's folder
	}
	files, _ := os.ReadDir(filepath.Dir(other)) // a folder that cannot be read proves nothing
	hasFiles := false
	for _, file := range files {
		ending, hasName := strings.CutPrefix(file.Name(), filepath.Base(other))
		if _, isNumbered := trail.SeqnoOf(file.Name()); !isNumbered || !hasName {
			continue
		}
		if mayBeCopies(filepath.Join(filepath.Dir(other), file.Name()), prefix+ending) {
			return true
		}
		hasFiles = true
	}
	return !hasFiles
}

// mayBeCopies reports whether two paths are one file, or were created at one instant. The open trail may be a copy.
func mayBeCopies(a, b string) bool {
	createdA, isKnown := trail.ReadHeader(a).Field(format.KeyCreationTime).Number()
	createdB, _ := trail.ReadHeader(b).Field(format.KeyCreationTime).Number()
	return osfile.Same(a, b) || isKnown && createdA == createdB
}

func parts(name string) []string {
	return slices.DeleteFunc(strings.Split(path.Clean(name), "/"), func(part string) bool { return part == "." || part == ".." })
}

// sharedEnd counts the parts that two paths end with alike. Windows shows them in capitals.
func sharedEnd(a, b string) (n int) {
	x, y := parts(a), parts(b)
	windows := strings.Contains(a+b, ":/") || a == strings.ToUpper(a)
	for ; n < min(len(x), len(y)); n++ {
		p, q := x[len(x)-1-n], y[len(y)-1-n]
		same := p == q || windows && strings.EqualFold(p, q)
		if !same {
			break
		}
	}
	return n
}

// mayBeSame reports whether one path is the end of the other, as ./dirdat/aa is of /ogg/dirdat/aa.
func mayBeSame(a, b string) bool {
	return sharedEnd(a, b) == max(min(len(parts(a)), len(parts(b))), 1)
}
