package balance

import (
	"maps"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
)

// ddlSeen collects what the trail's DDL is about. Its records name no catalog.
type ddlSeen struct {
	objects map[object]*ddlObject
	// words has, in upper case, every word of each statement that may touch an object which its tags do not name.
	words map[string]bool
}

// object is a schema and a name in upper case.
type object [2]string

func objectOf(parts []string) (o object) {
	for i, part := range withoutCatalog(parts) {
		o[i] = strings.ToUpper(part)
	}
	return o
}

type ddlObject struct {
	parts []string
	// kind is TABLE or SEQUENCE, if some statement says so.
	kind string
	ddlCounts
}

// ddlCounts counts selected statements, and those of them that are a transaction of their own.
type ddlCounts struct{ changes, transactions int64 }

var (
	sqlWord        = text.LazyRegexp(`[\pL\pN_$#]+`)
	touchesSeveral = text.LazyRegexp(`(?i)\b(RENAME|EXCHANGE|CASCADE)\b|^\s*(DROP|TRUNCATE)\b.*,`)
)

func (d *ddlSeen) add(rec *trail.Record) {
	if d.objects == nil {
		d.objects = map[object]*ddlObject{}
		d.words = map[string]bool{}
	}
	tags, err := rec.DDL()
	statement := tags.Get(format.TagStatement)
	if err != nil {
		statement = rec.Data()
	}
	kind := strings.ToUpper(string(tags.Get(format.TagObjectType)))
	mappable := kind == "TABLE" || kind == "SEQUENCE"
	// DDL on an index or a trigger counts for its base table.
	schema, name := tags.Get(format.TagBaseSchema), tags.Get(format.TagBaseObject)
	if mappable || kind == "" && len(name) == 0 {
		schema, name = tags.Get(format.TagSchema), tags.Get(format.TagObject)
	}
	parts := []string{string(schema), string(name)}
	o := d.objects[objectOf(parts)]
	if o == nil {
		o = &ddlObject{parts: parts}
		d.objects[objectOf(parts)] = o
	}
	named := len(schema) > 0 && len(name) > 0
	if mappable && named {
		o.kind = kind
	}
	if rec.Selected() {
		o.changes++
		if rec.Begins() && rec.Ends() {
			o.transactions++
		}
	}
	mayBeOnTable := kind == "" || kind == "TABLE" || kind == "INDEX"
	if !named && mayBeOnTable || touchesSeveral().Match(statement) {
		for _, word := range sqlWord().FindAll(statement, -1) {
			d.words[strings.ToUpper(string(word))] = true
		}
	}
}

func (d *ddlSeen) touches(parts []string) bool {
	return d.objects != nil && (d.objects[objectOf(parts)] != nil || d.words[strings.ToUpper(parts[len(parts)-1])])
}

// take removes a table's counts, and returns them. Of namesakes in several catalogs, the first gets them.
func (d *ddlSeen) take(parts []string) (taken ddlCounts) {
	if o := d.objects[objectOf(parts)]; o != nil {
		taken, o.ddlCounts = o.ddlCounts, ddlCounts{}
	}
	return taken
}

// otherTables returns the tables and sequences that have only DDL. Each gets the
// catalog of a known table in its schema, or else that of the first known table.
func (d *ddlSeen) otherTables(tables []*weighed) (others []Table) {
	if d.objects == nil {
		return nil
	}
	rest := maps.Clone(d.objects)
	catalogs := map[string][]string{} // by schema
	for _, t := range tables {
		delete(rest, objectOf(t.parts))
		catalogs[objectOf(t.parts)[0]] = t.parts[:max(len(t.parts)-2, 0)]
	}
	for key, o := range rest {
		catalog, ok := catalogs[key[0]]
		if !ok && len(tables) > 0 {
			catalog = catalogs[objectOf(tables[0].parts)[0]]
		}
		if o.kind != "" {
			parts := slices.Concat(catalog, o.parts)
			others = append(others, Table{Name: strings.Join(parts, "."), parts: parts, isSequence: o.kind == "SEQUENCE", onlyDDL: true})
		}
	}
	slices.SortFunc(others, func(a, b Table) int { return strings.Compare(a.Name, b.Name) })
	return others
}
