package format

import (
	"bytes"
	"iter"
)

// Signature is the bytes that mark a trail. Its line ends show a transfer in text mode.
const Signature = "GG\r\nTL\n\r"

// HeaderKey identifies a token of the file header: its group's id, then its own.
type HeaderKey uint16

// The header tokens that have a meaning here.
const (
	keySignature       HeaderKey = 0x3030
	KeyCompatibility   HeaderKey = 0x3031
	KeyCreationTime    HeaderKey = 0x3033
	KeyURI             HeaderKey = 0x3034
	KeySeqno           HeaderKey = 0x3038
	KeyFileSize        HeaderKey = 0x3039
	KeyFirstCSN        HeaderKey = 0x303a
	KeyLastCSN         HeaderKey = 0x303b
	KeyFirstIOTime     HeaderKey = 0x303c
	KeyLastIOTime      HeaderKey = 0x303d
	KeyHost            HeaderKey = 0x3131
	KeyVendor          HeaderKey = 0x3230
	KeyDatabaseName    HeaderKey = 0x3231
	KeyDatabaseCharset HeaderKey = 0x3233
	KeyDatabaseZone    HeaderKey = 0x323d
	KeyProducer        HeaderKey = 0x3330
	KeyProducerVersion HeaderKey = 0x3337
)

// Header is a copy of a file header. A nil *Header, as files before release
// 10 have, answers every question with "not set".
type Header struct {
	raw   []byte
	order ByteOrder
}

// HeaderGroup is a token of the header that holds tokens.
type HeaderGroup struct {
	Token
	order ByteOrder
}

// HeaderField is one token of a group.
type HeaderField struct {
	Token
	Key   HeaderKey
	order ByteOrder
}

// ParseHeader returns the header that b starts with, or nil. Its byte order
// is the one that puts the closing marker where the length says.
func ParseHeader(b []byte) *Header {
	if len(b) < 2*MarkerSize || b[0] != PartFileStart {
		return nil
	}
	for _, order := range ByteOrders {
		total := int(order.Uint16(b[2:]))
		if total <= 2*MarkerSize || total > len(b) {
			continue
		}
		closing := b[total-MarkerSize : total]
		if closing[0] != PartEnd || int(order.Uint16(closing[2:])) != total {
			continue
		}
		h := &Header{raw: bytes.Clone(b[:total]), order: order}
		if h.Tokens().WellFormed() {
			return h
		}
	}
	return nil
}

// IsCutHeader reports whether b could be the beginning of a longer header.
func IsCutHeader(b []byte) bool {
	const signatureAt = 3 * MarkerSize
	isText := len(b) > 1 && b[1] >= ' ' // in a header this is the marker's info, which is never printable
	if b[0] != PartFileStart || isText {
		return false
	}
	if len(b) <= signatureAt {
		return true
	}
	seen := b[signatureAt:min(len(b), signatureAt+len(Signature))]
	// The signature's length stands just before it. That is below 256, so its zero byte shows the order.
	order := BigEndian
	if b[signatureAt-1] == 0 {
		order = LittleEndian
	}
	return string(seen) == Signature[:len(seen)] && int(order.Uint16(b[2:])) > len(b)
}

// Tokens returns the groups, as tokens that hold tokens.
func (h *Header) Tokens() Tokens {
	if h == nil {
		return Tokens{}
	}
	return Tokens{Bytes: h.raw[MarkerSize : len(h.raw)-MarkerSize], order: h.order}
}

// Size returns the number of bytes that the header takes in its file.
func (h *Header) Size() int64 {
	if h == nil {
		return 0
	}
	return int64(len(h.raw))
}

// Bytes returns the whole header, markers included.
func (h *Header) Bytes() []byte { return h.raw }

// Order returns the byte order of the header's lengths and numbers.
func (h *Header) Order() ByteOrder { return h.order }

// Groups yields the header's groups.
func (h *Header) Groups() iter.Seq[HeaderGroup] {
	return func(yield func(HeaderGroup) bool) {
		for token := range h.Tokens().All() {
			if !yield(HeaderGroup{token, h.order}) {
				return
			}
		}
	}
}

func (g HeaderGroup) tokens() Tokens { return Tokens{Bytes: g.Value, order: g.order} }

// WellFormed reports whether the group's tokens fill it exactly.
func (g HeaderGroup) WellFormed() bool { return g.tokens().WellFormed() }

// Fields yields the group's tokens.
func (g HeaderGroup) Fields() iter.Seq[HeaderField] {
	return func(yield func(HeaderField) bool) {
		for token := range g.tokens().All() {
			if !yield(HeaderField{token, HeaderKey(g.ID)<<8 | HeaderKey(token.ID), g.order}) {
				return
			}
		}
	}
}

// Field returns that token, which is not IsSet if the header lacks it.
func (h *Header) Field(key HeaderKey) HeaderField {
	groups := h.Tokens()
	token, _ := groups.inside(byte(key >> 8)).Find(byte(key))
	return HeaderField{token, key, groups.order}
}

// HasSignature reports whether the header holds the bytes that mark a trail.
func (h *Header) HasSignature() bool { return string(h.Field(keySignature).Value) == Signature }

// Compatibility returns the level of the format, or 0 if it is not known.
func (h *Header) Compatibility() int {
	level, _ := h.Field(KeyCompatibility).Number()
	return int(level)
}

// FileSize returns the size that the writer recorded on leaving the file, if it did.
func (h *Header) FileSize() (int64, bool) {
	size, ok := h.Field(KeyFileSize).Number()
	return size, ok && size > 0
}

// IsSet reports whether the writer has given the token a value.
func (f HeaderField) IsSet() bool { return f.Value != nil && f.Info != infoUnset }

// Number reads the value as an integer of its own width.
func (f HeaderField) Number() (int64, bool) {
	if !f.IsSet() {
		return 0, false
	}
	switch len(f.Value) {
	case 1:
		return int64(f.Value[0]), true
	case 2:
		return int64(f.order.Uint16(f.Value)), true
	case 4:
		return int64(int32(f.order.Uint32(f.Value))), true
	case 8:
		return int64(f.order.Uint64(f.Value)), true
	}
	return 0, false
}

// Text reads the value as a string or a CSN, whichever its Kind is.
func (f HeaderField) Text() (string, bool) {
	if !f.IsSet() {
		return "", false
	}
	switch f.Kind() {
	case CSNField: // a length byte, the text, then zeros
		if len(f.Value) > 0 && int(f.Value[0]) < len(f.Value) {
			return string(f.Value[1 : 1+int(f.Value[0])]), true
		}
	case TextField:
		in := fieldReader{rest: f.Value, order: f.order}
		text := in.text()
		return text, !in.overrun
	}
	return "", false
}

// WithBytes returns a header of its own, in the same order, for a writer to complete.
func (h *Header) WithBytes(raw []byte) *Header { return &Header{raw: bytes.Clone(raw), order: h.order} }

// Unset marks a token as having no value yet.
func (h *Header) Unset(key HeaderKey) { h.reset(key, infoUnset) }

// Set zeroes a token, and returns its value for filling in.
func (h *Header) Set(key HeaderKey) []byte { return h.reset(key, 0) }

func (h *Header) reset(key HeaderKey, info byte) []byte {
	value := h.Field(key).Value
	if value != nil {
		clear(value)
		valueAt := cap(h.raw) - cap(value) // both capacities end where the array does
		marker := h.raw[valueAt-MarkerSize:]
		marker[1] = info
	}
	return value
}
