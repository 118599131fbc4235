package trail

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"logdump/trail/format"
)

// registry makes equal definitions share one value, so that memory depends on
// the number of tables and not of files. Any goroutine may use it.
type registry struct {
	mutex     sync.Mutex
	names     map[string]*tableName
	versions  map[version]*Table
	databases map[string]*format.Database
	seed      maphash.Seed
	keys      atomic.Pointer[func(table string) []int] // see Trail.SetKeys
}

// tableName is what is known of one name.
type tableName struct {
	undefined Table // for records that spell the name out, and so have no definition
	latest    *Table
}

type version struct {
	id       int
	hash     uint64 // of the definition
	order    format.ByteOrder
	database *format.Database
}

func newRegistry() *registry {
	return &registry{
		names:     map[string]*tableName{},
		versions:  map[version]*Table{},
		databases: map[string]*format.Database{},
		seed:      maphash.MakeSeed(),
	}
}

func (g *registry) name(name []byte) *tableName {
	known := g.names[string(name)]
	if known == nil {
		known = &tableName{undefined: Table{ID: len(g.names), Name: string(name)}}
		known.latest = &known.undefined
		g.names[known.undefined.Name] = known
	}
	return known
}

func (g *registry) undefined(name []byte) *Table {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return &g.name(name).undefined
}

func (g *registry) defined(name, data []byte, order format.ByteOrder, db *format.Database) *Table {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	known := g.name(name)
	key := version{known.undefined.ID, maphash.Bytes(g.seed, data), order, db}
	t := g.versions[key]
	if t == nil || !bytes.Equal(t.data, data) {
		t = &Table{ID: key.id, Name: known.undefined.Name, Database: db, data: bytes.Clone(data), order: order}
		g.versions[key] = t
	}
	known.latest = t
	return t
}

func (g *registry) database(db *format.Database) *format.Database {
	if db == nil {
		return nil
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	key := fmt.Sprintf("%#v", *db)
	if g.databases[key] == nil {
		g.databases[key] = db
	}
	return g.databases[key]
}

func (g *registry) latest() []*Table {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	tables := make([]*Table, 0, len(g.names))
	for _, known := range g.names {
		tables = append(tables, known.latest)
	}
	return tables
}

// keysOf returns the indexes of a table's key columns, as far as they are known.
func (g *registry) keysOf(t *Table) (keys []int) {
	def, err := t.Definition()
	if err == nil {
		for i, column := range def.Columns {
			if column.Key {
				keys = append(keys, i)
			}
		}
		return keys
	}
	if givenKeys := g.keys.Load(); givenKeys != nil {
		return (*givenKeys)(t.Name)
	}
	return nil
}

// nameCache finds the tables of records that spell out their name, as before
// release 12.2, without taking the registry's lock. It belongs to one goroutine.
type nameCache struct {
	registry *registry
	all      map[string]*Table
	recent   *[256]*Table // a few names make up most of a trail, and this is faster than the map
}

// table returns the table of a name that ends in a NUL, or nil for an empty one.
func (c *nameCache) table(field []byte) *Table {
	const tail = 8
	if c.all == nil {
		c.all, c.recent = map[string]*Table{}, new([256]*Table)
	}
	var recent **Table
	if last := len(field) - 1; last >= tail && field[last] == 0 {
		// Names differ most at their ends. Multiplying mixes those bytes into the top byte, which is the slot.
		hash := (binary.LittleEndian.Uint64(field[last-tail:]) + uint64(last)) * 0x9e3779b97f4a7c15
		recent = &c.recent[hash>>56]
		if *recent != nil && (*recent).Name == string(field[:last]) {
			return *recent
		}
	}
	name, _, _ := bytes.Cut(field, []byte{0})
	if len(name) == 0 {
		return nil
	}
	table := c.all[string(name)]
	if table == nil {
		table = c.registry.undefined(name)
		c.all[table.Name] = table
	}
	if recent != nil {
		*recent = table
	}
	return table
}
