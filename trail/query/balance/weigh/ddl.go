package weigh

import (
	"maps"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/balance"
	"logdump/trail/text"
)

// ddlSeen collects what DDL is about. Its records name no catalog.
type ddlSeen struct {
	objects map[object]*ddlObject
	// words is those of the statements that may touch more than the object that they name, in upper case.
	words map[string]bool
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
	parts           []string
	sequence, taken bool
}

var (
	word           = text.LazyRegexp(`[\pL\pN_$#]+`)
	touchesSeveral = text.LazyRegexp(`(?i)\b(RENAME|EXCHANGE|CASCADE)\b|^\s*(DROP|TRUNCATE)\b.*,`)
)

func (d *ddlSeen) add(rec *trail.Record, taken bool) {
	if d.objects == nil {
		d.objects, d.words = map[object]*ddlObject{}, map[string]bool{}
	}
	tags, err := rec.DDL()
	statement, kind := tags.Get(format.TagStatement), strings.ToUpper(string(tags.Get(format.TagObjectType)))
	if err != nil {
		statement = rec.Data()
	}
	schema, name := tags.Get(format.TagBaseSchema), tags.Get(format.TagBaseObject)
	if kind == "TABLE" || kind == "SEQUENCE" || kind == "" && len(name) == 0 {
		schema, name = tags.Get(format.TagSchema), tags.Get(format.TagObject)
	}
	if len(schema) > 0 && len(name) > 0 {
		parts := []string{string(schema), string(name)}
		if d.objects[objectOf(parts)] == nil {
			d.objects[objectOf(parts)] = &ddlObject{parts: parts, sequence: kind == "SEQUENCE"}
		}
		o := d.objects[objectOf(parts)]
		o.taken = o.taken || taken && (kind == "TABLE" || kind == "SEQUENCE")
	}
	if unplaced := len(schema) == 0 || len(name) == 0; unplaced && (kind == "" || kind == "TABLE" || kind == "INDEX") || touchesSeveral().Match(statement) {
		for _, w := range word().FindAll(statement, -1) {
			d.words[strings.ToUpper(string(w))] = true
		}
	}
}

func (d *ddlSeen) touches(parts []string) bool {
	return d.objects != nil && (d.objects[objectOf(parts)] != nil || d.words[strings.ToUpper(parts[len(parts)-1])])
}

// others returns the tables and sequences that have DDL, and are not among those. They are taken to be in the catalog of their schema.
func (d *ddlSeen) others(tables []*balance.Table) (others []*balance.Table) {
	if len(d.objects) == 0 {
		return nil
	}
	rest, catalogs := maps.Clone(d.objects), map[string][]string{}
	for _, t := range tables {
		delete(rest, objectOf(t.Parts))
		catalogs[objectOf(t.Parts)[0]] = t.Parts[:max(len(t.Parts)-2, 0)]
	}
	for key, o := range rest {
		catalog, ok := catalogs[key[0]]
		if !ok && len(tables) > 0 {
			catalog = catalogs[objectOf(tables[0].Parts)[0]]
		}
		if parts := slices.Concat(catalog, o.parts); o.taken && !isHeartbeat(parts) {
			others = append(others, &balance.Table{Name: strings.Join(parts, "."), Parts: parts, Sequence: o.sequence, OnlyDDL: true})
		}
	}
	slices.SortFunc(others, func(a, b *balance.Table) int { return strings.Compare(a.Name, b.Name) })
	return others
}
