package format

import (
	"bytes"
	"errors"
)

// The DDL tags whose meaning is known.
const (
	TagSchema     = "B3"
	TagObject     = "B4"
	TagObjectType = "B5"
	TagOperation  = "B6"
	TagStatement  = "C1"
	// The base object is, for example, the table of an index.
	TagBaseSchema = "C12"
	TagBaseObject = "C13"
	// TagSessionSchema is where the statement's names without a schema belong.
	TagSessionSchema = "G14"
)

// DDLTag is one TAG='value' of a DDL record.
type DDLTag struct {
	// Name includes any index, as in C17('1').
	Name  string
	Value []byte
}

// DDLTags are the tags of a DDL record, in their stored order.
type DDLTags []DDLTag

// Get returns the value of the first tag of that name, or nil.
func (tags DDLTags) Get(name string) []byte {
	for _, tag := range tags {
		if tag.Name == name {
			return tag.Value
		}
	}
	return nil
}

// Object returns schema.object, or "" where the record names no object.
func (tags DDLTags) Object() string {
	schema, object := tags.Get(TagSchema), tags.Get(TagObject)
	if len(schema) == 0 || len(object) == 0 {
		return string(object)
	}
	return string(schema) + "." + string(object)
}

var errNoTags = errors.New("the data is not a list of DDL tags")

// ParseDDL splits the data of a DDL record, such as ,B3='HR',,C1='drop table t', into its tags.
func ParseDDL(data []byte) (DDLTags, error) {
	var tags DDLTags
	rest := bytes.TrimLeft(bytes.TrimRight(data, "\x00"), ",")
	for len(rest) > 0 || tags == nil {
		size := tagLength(rest)
		if size == 0 {
			return nil, errNoTags
		}
		name := string(rest[:size])
		opened, isQuoted := bytes.CutPrefix(rest[size+len("="):], []byte("'"))
		value, after, isClosed := cutTagValue(opened, name == TagStatement)
		switch {
		case isQuoted && isClosed:
			tags, rest = append(tags, DDLTag{name, value}), after
		case name == TagStatement: // no published source says how a statement ends, so it gets all the rest
			return append(tags, DDLTag{name, opened}), nil
		default:
			return nil, errNoTags
		}
	}
	return tags, nil
}

// tagLength returns the length of the name if b starts like B3= or C17('1')=, or else 0.
func tagLength(b []byte) int {
	const maxDigits, maxIndex = 3, 32
	if len(b) == 0 || b[0] < 'A' || b[0] > 'Z' {
		return 0
	}
	n := 1
	for n < min(len(b), 1+maxDigits) && isDigit(b[n]) {
		n++
	}
	if n > 1 && bytes.HasPrefix(b[n:], []byte("('")) {
		if end := bytes.Index(b[n:min(len(b), n+maxIndex)], []byte("')")); end > 0 {
			n += end + len("')")
		}
	}
	if n == 1 || !bytes.HasPrefix(b[n:], []byte("=")) {
		return 0
	}
	return n
}

// cutTagValue finds the quote that closes a value: the one that the end or
// the next tag follows. MySQL's statements are not escaped, and can hold
// "',C2='" themselves, so only the two commas between whole tags end one.
func cutTagValue(b []byte, statement bool) (value, rest []byte, ok bool) {
	for i, c := range b {
		if c != '\'' {
			continue
		}
		rest = bytes.TrimLeft(b[i+1:], ",")
		if len(rest) == 0 {
			return b[:i], rest, true
		}
		commas, size := len(b)-i-1-len(rest), tagLength(rest)
		if commas == 0 || size == 0 {
			continue
		}
		if !statement || commas > 1 && opensValue(rest[size+len("="):]) {
			return b[:i], rest, true
		}
	}
	return nil, nil, false
}

// opensValue tells the quote that opens a tag's value from the quotes inside a
// string of SQL, which are doubled or follow a backslash.
func opensValue(b []byte) bool {
	rest, doubled := bytes.CutPrefix(b, []byte("''"))
	if doubled {
		return len(rest) == 0 || rest[0] == ','
	}
	return bytes.HasPrefix(b, []byte("'"))
}
