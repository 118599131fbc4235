package format

// fieldReader reads fields in turn. Past the end it gives zeros and remembers the
// overrun, so that a caller checks once.
type fieldReader struct {
	rest    []byte
	order   ByteOrder
	overrun bool
}

// over moves the fieldReader to the value of a token.
func (s *fieldReader) over(tokens Tokens, id byte) *fieldReader {
	s.rest = tokens.inside(id).Bytes
	return s
}

func (s *fieldReader) take(n int) []byte {
	if n < 0 || n > len(s.rest) {
		s.overrun, s.rest = true, nil
		return nil
	}
	b := s.rest[:n]
	s.rest = s.rest[n:]
	return b
}

func (s *fieldReader) uint16() int {
	if b := s.take(2); b != nil {
		return int(s.order.Uint16(b))
	}
	return 0
}

func (s *fieldReader) int16() int { return int(int16(s.uint16())) }

func (s *fieldReader) int32() int {
	if b := s.take(4); b != nil {
		return int(int32(s.order.Uint32(b)))
	}
	return 0
}

func (s *fieldReader) text() string { return string(s.take(s.uint16())) }

// part returns a fieldReader over the next length-prefixed stretch.
func (s *fieldReader) part() fieldReader {
	return fieldReader{rest: s.take(s.uint16()), order: s.order}
}
