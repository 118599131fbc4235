package cutover

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"logdump/internal/osfile"
	"logdump/trail"
	"logdump/trail/ogg/info"
	"logdump/trail/ogg/params"
)

// Writer is a process that writes the trail, and how far it has got.
type Writer struct {
	Name   string
	Status info.Status
	trail.Position
}

// Select returns the processes of an INFO text that read a trail, and those that write it.
//
// The trail may be a copy from another host, so its folder need not be the
// text's. Folders count only where the text has several trails of one name.
func Select(t *trail.Trail, processes []*info.Process) (readers []Reader, writers []Writer, err error) {
	prefix, ok := t.Prefix()
	if !ok {
		return nil, nil, fmt.Errorf("%s is not named as a trail's files are, so cannot tell which processes read it; type their positions", t.Name())
	}
	own, err := pathsOfTrail(prefix, processes)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range processes {
		switch {
		case p.Checkpoint == nil && (slices.Contains(own, p.Trail) || p.Trail == "" && !p.NoTrail && !p.OnlyListed):
			return nil, nil, fmt.Errorf("the text gives no file and RBA for %s, so cannot tell where it stands", p.Name)
		case slices.Contains(own, p.Trail):
			readers = append(readers, Reader{Name: p.Name, Checkpoint: *p.Checkpoint, Process: p})
			continue // a pump's remote trail may have the name of its input
		}
		for _, output := range p.Writes {
			if slices.ContainsFunc(own, func(name string) bool { return mayBeSame(name, output.Trail) }) {
				writers = append(writers, Writer{p.Name, p.Status, output.Position})
			}
		}
	}
	return readers, writers, nil
}

// pathsOfTrail returns the paths by which the readers of the text mean the trail at prefix.
func pathsOfTrail(prefix string, processes []*info.Process) ([]string, error) {
	var named, best []string
	most := 1
	for _, p := range processes {
		n := sharedEnd(p.Trail, filepath.ToSlash(prefix))
		if n == 0 || slices.Contains(named, p.Trail) {
			continue
		}
		if named = append(named, p.Trail); osfile.Same(filepath.Dir(filepath.FromSlash(p.Trail)), filepath.Dir(prefix)) && path.IsAbs(p.Trail) {
			n = len(prefix) // through any links
		}
		if n > most {
			best, most = nil, n
		}
		if n == most {
			best = append(best, p.Trail)
		}
	}
	for _, other := range best {
		if most < len(prefix) && slices.ContainsFunc(best, func(name string) bool { return !mayBeSame(name, other) }) {
			return nil, fmt.Errorf("cannot tell which of the text's trails is the open one: %s; keep only its processes in the text, or type their positions", strings.Join(best, ", "))
		}
	}
	return slices.DeleteFunc(named, func(name string) bool {
		return !slices.ContainsFunc(best, func(b string) bool { return mayBeSame(name, b) }) && !mayBeSame(name, filepath.ToSlash(prefix))
	}), nil
}

func parts(name string) []string {
	return slices.DeleteFunc(strings.Split(path.Clean(name), "/"), func(part string) bool { return part == "." || part == ".." })
}

// sharedEnd counts the parts that two paths end with alike. Windows shows them in capitals.
func sharedEnd(a, b string) (n int) {
	x, y := parts(a), parts(b)
	windows := strings.Contains(a+b, ":/") || a == strings.ToUpper(a)
	for ; n < min(len(x), len(y)); n++ {
		if p, q := x[len(x)-1-n], y[len(y)-1-n]; p != q && (!windows || !strings.EqualFold(p, q)) {
			break
		}
	}
	return n
}

// mayBeSame reports whether one path is the end of the other, as ./dirdat/aa is of /ogg/dirdat/aa.
func mayBeSame(a, b string) bool {
	return sharedEnd(a, b) == max(min(len(parts(a)), len(parts(b))), 1)
}

// SetMappings gives each reader the mapping of its parameter file, where there is one.
func SetMappings(readers []Reader, files []*params.File) {
	for i, r := range readers {
		at := slices.IndexFunc(files, func(f *params.File) bool { return f.Group == r.Name })
		if at < 0 {
			continue
		}
		known := map[string]bool{}
		readers[i].Maps = func(table string) bool {
			maps, ok := known[table]
			if !ok {
				mapped, doubt := files[at].Maps(table)
				maps = mapped || doubt != nil
				known[table] = maps
			}
			return maps
		}
	}
}
