package call

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
)

// completionTime is how long Tab may read the open trail to learn its tables.
const completionTime = time.Second

// KnownNames returns the tables of the open trail and of SOURCEDEFS, or their columns.
func (c *Call) KnownNames(columns bool) []string {
	names := map[string]bool{}
	add := func(table string, def *format.Definition) {
		if !columns {
			names[table] = true
		} else if def != nil {
			for _, column := range def.Columns {
				names[column.Name] = true
			}
		}
	}
	for _, described := range c.Decoding.Definitions.All() {
		add(described.Name, described.Definition())
	}
	if c.Trail != nil {
		c.learnTables()
		for _, table := range c.Trail.Tables() {
			def, _ := table.Definition() // without one it has no columns to offer
			add(table.Name, def)
		}
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { return name == "" || text.Safe(name) != name })
	return slices.Collect(maps.Keys(names))
}

// learnTables reads the open trail as far as time allows. The next Tab goes on from there.
func (c *Call) learnTables() {
	ctx, cancel := context.WithTimeout(context.Background(), completionTime)
	defer cancel()
	if c.namesReadTo == nil {
		c.namesReadTo = new(c.Trail.Start())
	}
	// Completion offers what was learnt, whatever went wrong.
	_ = trail.Walk(ctx, trail.Scan{Trail: c.Trail, From: *c.namesReadTo}, func(chunk *trail.Chunk) error {
		if n := len(chunk.Records); n > 0 {
			*c.namesReadTo = chunk.Records[n-1].Cursor()
		}
		return nil
	})
}

// CompletePath returns the paths that a word could become.
func CompletePath(typed string) (candidates []string) {
	path, quoted := strings.CutPrefix(typed, `"`)
	dir, prefix := filepath.Split(path)
	entries, _ := os.ReadDir(syntax.Text{Value: dir + "."}.Path()) // a folder that cannot be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !HasPrefixFold(name, prefix) || name[0] == '.' && prefix == "" || text.Safe(name) != name {
			continue
		}
		open, end := "", " "
		if quoted || syntax.Quote(dir+name) != dir+name {
			open, end = `"`, `" `
		}
		if info, err := os.Stat(syntax.Text{Value: dir + name}.Path()); err == nil && info.IsDir() {
			end = string(filepath.Separator)
		}
		candidates = append(candidates, open+dir+name+end)
	}
	return candidates
}

// HasPrefixFold is strings.HasPrefix in any letter case.
func HasPrefixFold(s, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(s), strings.ToLower(prefix))
}
