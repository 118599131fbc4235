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
	// words is those of the statements that may touch more than the object that they name, in upper case.
	words map[string]bool
	// changes counts the selected statements that no table has taken as its own.
	changes int64
}

// object is a schema and a name in upper case.
type object [2]string

func objectOf(parts []string) (o object) {
	for i, part := range parts[max(len(parts)-2, 0):] {
		o[i] = strings.ToUpper(part)
	}
	return o
}

type ddlObject struct {
	parts []string
	// kind is TABLE or SEQUENCE, if some statement says so.
	kind    string
	changes int64
}

var (
	sqlWord        = text.LazyRegexp(`[\pL\pN_$#]+`)
	touchesSeveral = text.LazyRegexp(`(?i)\b(RENAME|EXCHANGE|CASCADE)\b|^\s*(DROP|TRUNCATE)\b.*,`)
)

func (d *ddlSeen) add(rec *trail.Record, selected bool) {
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
	named := len(schema) > 0 && len(name) > 0

	o := &ddlObject{parts: []string{string(schema), string(name)}}
	if earlier := d.objects[objectOf(o.parts)]; earlier != nil {
		o = earlier
	} else if named {
		d.objects[objectOf(o.parts)] = o
	}
	if mappable {
		o.kind = kind
	}
	if selected {
		o.changes++
		d.changes++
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

// takeChanges returns the number of selected statements on a table. Of namesakes in several catalogs, the first gets them.
func (d *ddlSeen) takeChanges(parts []string) int64 {
	o := d.objects[objectOf(parts)]
	if o == nil {
		return 0
	}
	taken := o.changes
	o.changes = 0
	d.changes -= taken
	return taken
}

// otherTables returns the tables and sequences that have DDL, and are not among those. They are taken to be in the catalog of their schema.
func (d *ddlSeen) otherTables(tables []*weighed) (others []Table) {
	if len(d.objects) == 0 {
		return nil
	}
	rest := maps.Clone(d.objects)
	catalogs := map[string][]string{} // by schema
	for _, t := range tables {
		delete(rest, objectOf(t.Parts))
		catalogs[objectOf(t.Parts)[0]] = t.Parts[:max(len(t.Parts)-2, 0)]
	}
	for key, o := range rest {
		catalog, ok := catalogs[key[0]]
		if !ok && len(tables) > 0 {
			catalog = catalogs[objectOf(tables[0].Parts)[0]]
		}
		if o.kind != "" {
			parts := slices.Concat(catalog, o.parts)
			others = append(others, Table{Name: strings.Join(parts, "."), Parts: parts, Sequence: o.kind == "SEQUENCE", OnlyDDL: true})
		}
	}
	slices.SortFunc(others, func(a, b Table) int { return strings.Compare(a.Name, b.Name) })
	return others
}
