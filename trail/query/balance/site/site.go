// Package site starts from the groups that exist. It weighs the layout that their
// parameter files give, and plans a better one that keeps each table's statements.
package site

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
	"logdump/trail/query/balance"
	"logdump/trail/tablename"
)

// Site is the groups that share one load.
type Site struct {
	Files []*params.File
	Kind  ogg.Kind

	known map[string]*table // by name in the trail
	homes map[string]balance.Home
	named func() []namedTable
}

// Read reads the parameter files of Replicats, or those of Extracts.
func Read(paths ...string) (*Site, error) {
	files, _, err := params.ReadAll(context.TODO(), "", paths...)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if f.Kind != files[0].Kind {
			return nil, fmt.Errorf("%s is a file for %s, and %s for %s: name only the groups that share the load",
				files[0].Paths[0], files[0].Kind, f.Paths[0], f.Kind)
		}
	}
	s := &Site{Files: files, Kind: files[0].Kind, known: map[string]*table{}, homes: map[string]balance.Home{}}
	s.named = sync.OnceValue(s.lookUpNames)
	go s.named() // while the trail is read
	return s, nil
}

// Paths returns every file that was read.
func (s *Site) Paths() (paths []string) {
	for _, f := range s.Files {
		paths = append(paths, f.Paths...)
	}
	return paths
}

func (s *Site) lookUp(parts []string) (mappings []mapping, err error) {
	for group, f := range s.Files {
		statements, err := f.StatementsFor(parts)
		if err != nil {
			return nil, err
		}
		for _, statement := range statements {
			mappings = append(mappings, mapping{statement, group})
		}
	}
	return mappings, nil
}

func (s *Site) tableOf(load *balance.Table) (t *table, err error) {
	if t = s.known[load.Name]; t == nil {
		t = &table{}
		if t.mappings, err = s.lookUp(load.Parts); err != nil {
			return nil, err
		}
		s.known[load.Name] = t
	}
	t.Table = load
	return t, nil
}

// Home says where a table's changes go today. Tables that go to the same groups have the same home.
func (s *Site) Home(load *balance.Table) (balance.Home, error) {
	t, err := s.tableOf(load)
	if err != nil {
		return 0, err
	}
	var groups []byte
	for _, holder := range t.holders() {
		if holder.Ranges > 1 && holder.Group != t.mappings[0].group {
			return balance.Several, nil
		}
		groups = append(groups, s.Files[holder.Group].Group+" "...)
	}
	if len(groups) > 0 && s.homes[string(groups)] == balance.Nowhere {
		s.homes[string(groups)] = balance.Home(len(s.homes) + 1)
	}
	return s.homes[string(groups)], nil
}

// tables returns those of the trail, then those that only the files name.
func (s *Site) tables(load balance.Load) (all []*table, err error) {
	listed := make(map[string]bool, len(load.Tables))
	for _, seen := range load.Tables {
		t, err := s.tableOf(seen)
		if err != nil {
			return nil, err
		}
		all, listed[strings.Join(t.Parts, "\x00")] = append(all, t), true
	}
	// A name without quotes also stands for a table in another case.
	anyCase := map[string]bool{}
	for key := range listed {
		if upper := strings.ToUpper(key); upper != key {
			anyCase[upper] = true
		}
	}
	for _, n := range s.named() {
		switch {
		case listed[n.key], anyCase[strings.ToUpper(n.key)] && slices.ContainsFunc(all, func(t *table) bool { return n.name.MatchParts(t.Parts) }):
		case n.err != nil:
			return nil, n.err
		default:
			all = append(all, n.table)
		}
	}
	return all, nil
}

// namedTable is a name in the files. Its error counts only if the trail has no table for it.
type namedTable struct {
	*table
	key string
	err error
}

func (s *Site) lookUpNames() []namedTable {
	names := s.names()
	named, listed := make([]namedTable, 0, len(names)), make(map[string]bool, len(names))
	for _, name := range names {
		parts := name.Folded()
		if key := strings.Join(parts, "\x00"); !listed[key] {
			mappings, err := s.lookUp(parts)
			t := &table{&balance.Table{Name: strings.Join(parts, "."), Parts: parts, Unseen: true}, name, mappings}
			named, listed[key] = append(named, namedTable{t, key, err}), true
		}
	}
	return named
}

func (s *Site) names() (names []tablename.Name) {
	for _, f := range s.Files {
		for _, statement := range f.Statements {
			names = append(names, statement.Source)
		}
		for _, e := range f.Exclusions {
			// One that has no catalog where the statements do, or the reverse, is judged on the tables that it meets.
			if len(e.Tables) == len(f.Statements[0].Source) {
				names = append(names, e.Tables)
			}
		}
		for _, name := range f.DDL.Excluded {
			if len(name) == len(f.Statements[0].Source) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s *Site) describe(m mapping) string {
	return fmt.Sprintf("%s (%s)", s.Files[m.group].Group, m.Place)
}
