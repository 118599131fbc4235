package params

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"logdump/internal/osfile"
	"logdump/trail/text"
)

const (
	// maxText bounds a file with all that it includes and expands.
	maxText = 16 << 20
	// maxDepth bounds includes within includes, and macros within macros.
	maxDepth = 32
	// An include and a call count for this much more than their text, so that empty ones reach the limit too.
	includeCost, callCost = 1024, 32
)

// reader cuts text into parameters, without their comments and with their
// macros expanded. Each is handed to take when its end is reached.
type reader struct {
	ctx  context.Context
	take func(at Place, keyword, value string) error
	// paths lists the file itself, then those that it includes.
	paths []string

	at        Place
	open      []string // the files being read
	macros    map[string]*macro
	depth     int // of macro calls
	bytesLeft int // of maxText

	parameter []byte // so far
	start     Place
	keyword   string // its first word in upper case, once that is whole
}

// readParameters hands each parameter of a file to take. It returns the paths of the file and of those that it includes.
func readParameters(ctx context.Context, path string, take func(at Place, keyword, value string) error) ([]string, error) {
	r := &reader{ctx: ctx, take: take, at: Place{Path: path}, macros: map[string]*macro{}, bytesLeft: maxText}
	err := r.readFile(path)
	return r.paths, err
}

// ReadLines reads a text file of up to 16 MB, as any editor may have saved it.
func ReadLines(path string) (all []string, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: name the files in it", path)
	}
	f, err := osfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	lines := text.NewLines(f)
	for size := 0; size <= maxText; {
		line, err := lines.Next()
		if err == io.EOF {
			return all, nil
		}
		if err != nil {
			return nil, Place{path, lines.Number}.Errorf("%w", err)
		}
		size += len(line) + 1
		all = append(all, strings.TrimPrefix(line, "\ufeff")) // a byte-order mark, where files were joined
	}
	return nil, fmt.Errorf("%s passes the limit of %d MB", path, maxText>>20)
}

var errLoop = fmt.Errorf("the includes form a loop, or are more than %d deep", maxDepth)

// charge counts bytes against maxText.
func (r *reader) charge(bytes int) error {
	r.bytesLeft -= bytes
	if r.bytesLeft < 0 {
		return r.at.Errorf("with includes and macros expanded, the parameters pass the limit of %d MB", maxText>>20)
	}
	return nil
}

func (r *reader) readFile(path string) error {
	if !slices.Contains(r.paths, path) {
		r.paths = append(r.paths, path)
	}
	if slices.Contains(r.open, absolute(path)) || len(r.open) > maxDepth {
		return r.start.Errorf("%w", errLoop)
	}
	r.open = append(r.open, absolute(path))
	defer func() { r.open = r.open[:len(r.open)-1] }()
	lines, err := ReadLines(path)
	if err != nil {
		return err
	}
	return r.read(path, strings.Join(lines, "\n")+"\n")
}

func (r *reader) read(path, content string) error {
	if err := r.charge(includeCost + len(content)); err != nil {
		return err
	}
	outer, depth := r.at, r.depth
	defer func() { r.at, r.depth = outer, depth }()
	r.at, r.depth = Place{path, 1}, 0
	if err := r.scan(content); err != nil {
		return err
	}
	if r.inStatement() {
		return r.start.Errorf("this %s has no ; at its end", r.keyword)
	}
	return r.end()
}

// include reads a file that is named from GoldenGate's home: the folder above the group's file, or else its own.
func (r *reader) include(name string) error {
	name = filepath.FromSlash(strings.ReplaceAll(strings.Trim(name, `"'`), `\`, "/"))
	paths := []string{name}
	if !filepath.IsAbs(name) {
		folder := filepath.Dir(r.paths[0])
		paths = []string{filepath.Join(folder, "..", name), filepath.Join(folder, name)}
	}
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err == nil && info.Mode().IsRegular():
			return r.readFile(path)
		case !os.IsNotExist(err):
			return r.start.Errorf("%s is not a file that can be read", path)
		}
	}
	return r.start.Errorf("the file to include is missing: there is no %s", strings.Join(paths, " or "))
}

// inStatement reports whether the parameter is one that runs on to a semicolon.
func (r *reader) inStatement() bool {
	return r.keyword == "MAP" || r.keyword == "TABLE" || r.keyword == "SEQUENCE"
}

// scan reads the text of a file or a macro. Each step takes n bytes: a word, a string, a comment, a
// call or one character. A parameter may go on after the text ends, as a macro can hold a part of one.
func (r *reader) scan(s string) (err error) {
	for s != "" && err == nil {
		if len(r.parameter) == 0 {
			r.start = r.at
		}
		n := 1
		c := s[0]
		if r.keyword == "" && len(r.parameter) > 0 && !isWordByte(c) {
			r.keyword = strings.ToUpper(string(r.parameter))
		}
		switch {
		case r.keyword == "MACRO":
			n, err = r.define(s)
		case c == '\n':
			err = r.endLine()
		case r.keyword == "COMMENT", strings.HasPrefix(s, "--"):
			n = lineLength(s)
		case c == ' ', c == '\t', c == '\f', c == '\v', c == 0x1a: // 0x1a ends a DOS file
			r.blank()
		case strings.HasPrefix(s, "\u00a0"): // as pasted from a web page
			n = len("\u00a0")
			r.blank()
		case c == ';' && !isLogin(r.keyword): // a password may hold one
			err = r.end()
		case c == '\'', c == '"':
			n, err = r.quoted(s)
		case c == '#':
			n, err = r.call(s)
		default:
			n = max(identifierLength(s), 1)
			r.parameter = append(r.parameter, s[:n]...)
		}
		if r.depth == 0 { // all of a macro's text counts as the line that calls it
			r.at.Line += strings.Count(s[:n], "\n")
		}
		s = s[n:]
	}
	return err
}

func isWordByte(c byte) bool { return isIdentifierByte(c) || c == '$' || c == '#' }

func isIdentifierByte(c byte) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' // in either case
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '_'
}

func identifierLength(s string) (n int) {
	for n < len(s) && isIdentifierByte(s[n]) {
		n++
	}
	return n
}

func lineLength(s string) int {
	line, _, _ := strings.Cut(s, "\n")
	return len(line)
}

// last returns the parameter's last byte, or a line end if it has none yet.
func (r *reader) last() byte {
	if len(r.parameter) == 0 {
		return '\n'
	}
	return r.parameter[len(r.parameter)-1]
}

func (r *reader) blank() {
	if r.last() != ' ' && r.last() != '\n' {
		r.parameter = append(r.parameter, ' ')
	}
}

func (r *reader) trim(c byte) bool {
	found := r.last() == c
	if found {
		r.parameter = r.parameter[:len(r.parameter)-1]
	}
	return found
}

// endLine ends the parameter, unless it is a statement or its line ends in &.
func (r *reader) endLine() error {
	r.trim(' ')
	continued := r.trim('&')
	if !continued && !r.inStatement() {
		return r.end()
	}
	r.trim(' ')
	if r.last() != '\n' {
		r.parameter = append(r.parameter, '\n')
	}
	return nil
}

// end hands over the parameter, or reads the file that it includes.
func (r *reader) end() error {
	keyword := r.keyword
	rest := strings.TrimSpace(string(r.parameter[min(len(keyword), len(r.parameter)):]))
	r.parameter = r.parameter[:0]
	r.keyword = ""
	switch {
	case keyword == "":
		return nil
	case r.ctx.Err() != nil:
		return r.ctx.Err()
	case keyword != "INCLUDE" && keyword != "OBEY":
		return r.take(r.start, keyword, rest)
	case startOfDDLOption().MatchString(rest):
		return r.start.Errorf("this INCLUDE is a part of DDL, so the line before it must end with &")
	case rest == "" || strings.ContainsAny(rest, " \n") && quotedLength(rest) != len(rest):
		return r.start.Errorf("%s takes the name of one file", keyword)
	}
	return r.include(rest)
}

var (
	startOfDDLOption = text.LazyRegexp(`(?i)^(MAPPED|UNMAPPED|OTHER|ALL|OBJNAME|OBJTYPE|OPTYPE|INSTR\w*)($|[\s,])`)
	// parameterInString finds a parameter inside a string, which a missing quote has made run on.
	parameterInString = text.LazyRegexp(`(?im)\n\s*(MAP|MAPEXCLUDE|TABLE|TABLEEXCLUDE|SEQUENCE|INCLUDE|OBEY|USERID|USERIDALIAS|SOURCEDB|TARGETDB)\s`)
)

// quotedLength returns the length of the string that s starts with, or 0 if its line has no closing quote.
func quotedLength(s string) int {
	if s[0] != '\'' && s[0] != '"' {
		return 0
	}
	if n := strings.IndexAny(s[1:], s[:1]+"\n") + 1; n > 0 && s[n] == s[0] {
		return n + 1
	}
	return 0
}

// quoted copies a string. Only in a statement can one run over lines: elsewhere a lone quote may be part of a password.
func (r *reader) quoted(s string) (int, error) {
	n := quotedLength(s)
	if n == 0 && r.inStatement() {
		inside, _, closed := strings.Cut(s[1:], s[:1])
		if !closed || parameterInString().MatchString(inside) {
			return 0, r.at.Errorf("a quote is not closed")
		}
		n = len(inside) + len(`""`)
	}
	n = max(n, 1)
	r.parameter = append(r.parameter, s[:n]...)
	return n, nil
}
