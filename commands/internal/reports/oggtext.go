package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"logdump/commands/internal/call"
	"logdump/trail"
	"logdump/trail/ogg"
)

// What the commands share that read GoldenGate's text, or offer lines for GGSCI and the Admin Client.

// anyGroup stands for a group whose name is not known.
const anyGroup = "<name>"

// alterCommand sets a Replicat or a pump to a position.
func alterCommand(kind ogg.Kind, group string, at trail.Position) string {
	return fmt.Sprintf("ALTER %s %s, EXTSEQNO %d, EXTRBA %d", kind, cmp.Or(group, anyGroup), at.Seqno, at.RBA)
}

// readText reads a file or, for "-", standard input. Its errors say which.
func readText(c *call.Call, path string, read func(io.Reader) error) error {
	name := path
	if path == "-" {
		name = "standard input"
	}
	named := func(r io.Reader) error {
		if err := read(r); err != nil && c.Ctx.Err() == nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return c.Ctx.Err()
	}
	switch {
	case path != "-":
		return c.ReadText(path, named)
	case !c.Quiet || c.Console.Stdin == nil: // only a command on the shell's line leaves standard input free
		return errors.New("standard input holds the commands; name a file, or give this command on the shell's line and then paste the text")
	}
	return named(c.Console.Stdin)
}

// openNamed opens a trail as a text names it. A relative path starts at
// GoldenGate's home, which holds ggserr.log, and the folders such as dirrpt. In
// a deployment it starts at var/lib/data, beside var/log and var/lib/report.
func openNamed(c *call.Call, name, textPath string) (*trail.Trail, error) {
	name = filepath.FromSlash(name)
	var places []string
	if folder, err := filepath.Abs(filepath.Dir(textPath)); err == nil && !filepath.IsAbs(name) {
		places = append(places, filepath.Join(folder, name))
		switch parent, base := filepath.Split(folder); {
		case strings.HasPrefix(base, "dir"):
			places = append(places, filepath.Join(parent, name))
		case base == "log":
			places = append(places, filepath.Join(parent, "lib", "data", name))
		case base == "report":
			places = append(places, filepath.Join(parent, "data", name))
		}
	}
	for _, place := range append(places, name) {
		if _, err := os.Stat(filepath.Dir(place)); err != nil {
			continue
		}
		if t, err := trail.Open(c.Ctx, place); err == nil {
			t.SetKeys(c.Decoding.Keys)
			return t, nil
		}
	}
	return nil, fmt.Errorf("the text names the trail %s, which is not found here; OPEN it first", name)
}
