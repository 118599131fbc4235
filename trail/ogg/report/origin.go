package report

import "bytes"

// program is what wrote a line of ggserr.log.
type program uint8

const (
	unnamed program = iota // as in a report
	replicat
	extract
	otherProgram // Manager, GGSCI and the like
)

// head returns the text up to the first colon, which in ggserr.log names the writer.
func (m *message) head() []byte {
	const longest = 200
	return m.text[:max(bytes.IndexByte(m.text[:min(len(m.text), longest)], ':'), 0)]
}

// start returns where the message proper starts.
func (m *message) start() int {
	if p, _ := parseHead(m.head()); p != unnamed && m.code > 0 {
		return len(m.head()) + 1
	}
	return 0
}

// parseHead reads "Oracle GoldenGate Delivery for Oracle, rsales.prm". The group is in capitals.
func parseHead(head []byte) (p program, group string) {
	head, ok := cutWord(head, "Oracle GoldenGate ")
	if !ok {
		return unnamed, ""
	}
	if _, ok = cutWord(head, "Delivery"); ok {
		p = replicat
	} else if _, ok = cutWord(head, "Capture"); ok {
		p = extract
	} else {
		return otherProgram, ""
	}
	file := len(head)
	for file > 0 && head[file-1] != ',' && head[file-1] != '/' && head[file-1] != '\\' {
		file--
	}
	var name []byte
	for _, c := range head[file:] {
		if isLetter(c) {
			name = append(name, c&^0x20)
		} else if c > ' ' && c < 0x7f {
			name = append(name, c)
		}
	}
	if name, ok = bytes.CutSuffix(name, []byte(".PRM")); !ok {
		return p, ""
	}
	return p, string(name)
}

// cutWord is bytes.CutPrefix that passes over blanks and cuts.
func cutWord(b []byte, word string) ([]byte, bool) {
	for _, c := range []byte(word) {
		for len(b) > 0 && (b[0] <= ' ' || b[0] >= 0x7f) {
			b = b[1:]
		}
		if c == ' ' {
			continue
		} else if len(b) == 0 || b[0] != c {
			return nil, false
		}
		b = b[1:]
	}
	return b, true
}
