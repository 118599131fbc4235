package trail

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
)

// DDLTag is one TAG='value' of a DDL record.
type DDLTag struct {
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

// DDL splits the data of a DDL record into its tags.
func (r *Record) DDL() (DDLTags, error) {
	var tags DDLTags
	for rest := bytes.TrimRight(r.Data(), "\x00"); ; {
		rest = bytes.TrimLeft(rest, ",")
		if len(rest) == 0 && tags != nil {
			return tags, nil
		}
		size := tagLength(rest)
		if size == 0 {
			return nil, errNoTags
		}
		tag := DDLTag{Name: string(rest[:size])}
		value, quoted := bytes.CutPrefix(rest[size+1:], []byte("'"))
		closed := false
		if quoted {
			tag.Value, rest, closed = cutTagValue(value, tag.Name == TagStatement)
		}
		if !closed {
			if tag.Name != TagStatement {
				return nil, errNoTags
			}
			tag.Value, rest = value, nil
		}
		tags = append(tags, tag)
	}
}

// tagLength returns the length of the name if b starts like "B3=", or else 0.
func tagLength(b []byte) int {
	for i, c := range b {
		switch {
		case c == '=' && i >= 2:
			return i
		case i == 0 && 'A' <= c && c <= 'Z', i > 0 && i < 4 && '0' <= c && c <= '9':
		default:
			return 0
		}
	}
	return 0
}

// cutTagValue finds the quote that closes a value: the one that the end or
// the next tag follows. A statement can hold "',C2='" itself, so only the two
// commas between whole tags end it.
func cutTagValue(b []byte, statement bool) (value, rest []byte, ok bool) {
	for i, c := range b {
		if c != '\'' {
			continue
		}
		rest = bytes.TrimLeft(b[i+1:], ",")
		commas := len(b) - i - 1 - len(rest)
		if len(rest) == 0 || tagLength(rest) > 0 && (commas > 1 || commas == 1 && !statement) {
			return b[:i], rest, true
		}
	}
	return nil, nil, false
}
