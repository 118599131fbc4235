package syntax

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"logdump/trail"
)

// Position is seqno:rba, file:rba, a plain RBA, the 20 digits of an exported pos, HERE,
// or GoldenGate's words, as in "EXTSEQNO 1, EXTRBA 5432" and "File aa000000001 RBA 5432".
type Position struct {
	Typed string
	// File is the name that the sequence number was taken from, if any.
	File string
	// Here stands for the cursor.
	Here bool

	seqno *int
	rba   int64
}

// Parse implements participle.Parseable.
func (p *Position) Parse(tokens *lexer.PeekingLexer) (err error) {
	seqno, hasSeqno := labelled(tokens, "SEQNO", "EXTSEQNO", "SEQUENCE", "SEQ")
	if !hasSeqno {
		seqno, hasSeqno = fileBeforeRBA(tokens)
	}
	before := tokens.MakeCheckpoint()
	if hasSeqno && tokens.Peek().Value == "," {
		tokens.Next()
	}
	rba, hasRBA := labelled(tokens, "RBA", "EXTRBA")
	if !hasRBA {
		tokens.LoadCheckpoint(before)
	}
	switch next := tokens.Peek(); {
	case hasSeqno:
		p.Typed = seqno + ":" + cmp.Or(rba, "0")
	case hasRBA:
		p.Typed = rba
	case next.Type == word && strings.EqualFold(next.Value, "HERE"):
		p.Typed, p.Here = tokens.Next().Value, true
		return nil
	case next.Type == quoted:
		p.Typed = unquote(tokens.Next())
	case next.Type == word && fileOf(next.Value) != "":
		p.Typed = withThousands(tokens)
	default:
		if p.Typed, err = numeral(tokens); err != nil {
			return err
		}
	}
	return p.read()
}

// labelled takes one of some keywords with the number after it, or nothing.
func labelled(tokens *lexer.PeekingLexer, keywords ...string) (string, bool) {
	before := tokens.MakeCheckpoint()
	if slices.Contains(keywords, strings.ToUpper(tokens.Next().Value)) {
		if typed, err := numeral(tokens); err == nil {
			return typed, true
		}
	}
	tokens.LoadCheckpoint(before)
	return "", false
}

// fileBeforeRBA takes the name of a trail file that the word RBA follows, or nothing.
func fileBeforeRBA(tokens *lexer.PeekingLexer) (string, bool) {
	before := tokens.MakeCheckpoint()
	file := unquote(tokens.Next())
	if strings.EqualFold(file, "FILE") {
		file = unquote(tokens.Next())
	}
	afterFile := tokens.MakeCheckpoint()
	if tokens.Peek().Value == "," {
		tokens.Next()
	}
	if _, hasRBA := labelled(tokens, "RBA"); hasRBA && fileOf(file+":") != "" {
		tokens.LoadCheckpoint(afterFile)
		return file, true
	}
	tokens.LoadCheckpoint(before)
	return "", false
}

// fileOf returns the file of a position such as aa000000001:5432, or "".
func fileOf(typed string) string {
	file := typed[:max(strings.LastIndexByte(typed, ':'), 0)]
	if _, numbered := trail.SeqnoOf(file); !numbered || isDigits(file) {
		return ""
	}
	return file
}

// exportedPosDigits is the length of an exported pos. The first half is the sequence number, and the second the RBA.
const exportedPosDigits = 20

// read sets the other fields from Typed.
func (p *Position) read() (err error) {
	const half = exportedPosDigits / 2
	seqno, rba, hasSeqno := strings.Cut(p.Typed, ":")
	p.File = fileOf(p.Typed)
	if p.File != "" {
		n, _ := trail.SeqnoOf(p.File)
		seqno, rba = strconv.Itoa(n), p.Typed[len(p.File)+1:]
	} else if len(p.Typed) == exportedPosDigits && isDigits(p.Typed) {
		seqno, rba = p.Typed[:half], p.Typed[half:]
		hasSeqno = true
	}
	if !hasSeqno {
		p.rba, err = parseNatural(p.Typed)
		return err
	}
	n, errSeqno := parseNatural(seqno)
	if p.rba, err = parseNatural(rba); err != nil || errSeqno != nil || n > math.MaxInt32 {
		return Errorf("%s is not a position such as 97:3828", Excerpt(p.Typed))
	}
	p.seqno = new(int(n))
	return nil
}

// HasFile reports whether the position says which file it lies in.
func (p *Position) HasFile() bool { return p.seqno != nil || p.Here }

// In returns a position other than HERE, with a plain RBA taken to lie in that file.
func (p *Position) In(seqno int) trail.Position {
	if p.seqno != nil {
		seqno = *p.seqno
	}
	return trail.Position{Seqno: seqno, RBA: p.rba}
}
