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

// knownNames is what completion has learnt of the open trail, besides its tables.
type knownNames struct {
	readTo *trail.Cursor
	tokens map[string]bool
}

// maxTokenNames bounds what is kept of a trail whose tokens are noise.
const maxTokenNames = 1000

// KnownTokens returns the names of the open trail's user tokens.
func (c *Call) KnownTokens() []string {
	if c.Trail != nil {
		c.learnNames()
	}
	return slices.Collect(maps.Keys(c.names.tokens))
}

// KnownTables returns the tables of the open trail and of SOURCEDEFS.
func (c *Call) KnownTables() []string { return c.tablesOrColumns(false) }

// KnownColumns returns the columns of all those tables.
func (c *Call) KnownColumns() []string { return c.tablesOrColumns(true) }

func (c *Call) tablesOrColumns(columns bool) []string {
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
		c.learnNames()
		for _, table := range c.Trail.Tables() {
			def, _ := table.Definition() // without one it has no columns to offer
			add(table.Name, def)
		}
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { return name == "" || text.Safe(name) != name })
	return slices.Collect(maps.Keys(names))
}

// learnNames reads the open trail as far as time allows, for its tokens and so that it knows its tables.
// The next Tab goes on from there.
func (c *Call) learnNames() {
	ctx, cancel := context.WithTimeout(context.Background(), completionTime)
	defer cancel()
	if c.names.readTo == nil {
		c.names = knownNames{new(c.Trail.Start()), map[string]bool{}}
	}
	// Completion offers what was learnt, whatever went wrong.
	_ = trail.Walk(ctx, trail.Scan{Trail: c.Trail, From: *c.names.readTo}, func(chunk *trail.Chunk) error {
		for i := range chunk.Records {
			rec := &chunk.Records[i]
			*c.names.readTo = rec.Cursor()
			for name := range rec.UserTokens().All() {
				if len(c.names.tokens) < maxTokenNames && !c.names.tokens[string(name)] {
					c.names.tokens[text.Safe(string(name))] = true
				}
			}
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
		isHidden := name[0] == '.' && prefix == ""
		if !HasPrefixFold(name, prefix) || isHidden || text.Safe(name) != name {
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
