package params

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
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

	at     Place
	open   []fs.FileInfo // the files being read, outermost first
	macros map[string]*macro
	depth  int // of macro calls
	left   int // of maxText

	parameter []byte // so far
	start     Place
	keyword   string // its first word in upper case, once that is whole
}

func newReader(ctx context.Context, path string, take func(at Place, keyword, value string) error) *reader {
	return &reader{ctx: ctx, take: take, paths: []string{path}, at: Place{Path: path}, macros: map[string]*macro{}, left: maxText}
}

var errLoop = errors.New("the includes form a loop")

// charge counts bytes against maxText.
func (r *reader) charge(bytes int) error {
	r.left -= bytes
	if r.left < 0 {
		return r.at.Errorf("with includes and macros expanded, the parameters pass the limit of %d MB", maxText>>20)
	}
	return nil
}

func (r *reader) readFile(path string) error {
	f, err := osfile.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder: name the parameter files in it, as in %s", path, filepath.Join(path, "*.prm"))
	case slices.ContainsFunc(r.open, func(open fs.FileInfo) bool { return os.SameFile(open, info) }):
		return r.start.Errorf("%w: %s is already being read", errLoop, path)
	}
	r.open = append(r.open, info)
	defer func() { r.open = r.open[:len(r.open)-1] }()
	return r.read(path, f)
}

func (r *reader) read(path string, source io.Reader) error {
	outer, depth := r.at, r.depth
	defer func() { r.at, r.depth = outer, depth }()
	if !slices.Contains(r.paths, path) {
		r.paths = append(r.paths, path)
	}
	var all strings.Builder
	lines := text.NewLines(io.LimitReader(source, 2*maxText+4)) // UTF-16 takes twice the bytes
	for {
		line, err := lines.Next()
		if err == io.EOF {
			break
		}
		r.at = Place{path, lines.Number}
		if err != nil {
			return r.at.Errorf("%w", err)
		}
		if err := r.charge(len(line) + 1); err != nil {
			return err
		}
		all.WriteString(strings.TrimPrefix(line, "\ufeff") + "\n") // a byte-order mark, where files were joined
	}
	r.at = Place{path, 1}
	r.depth = 0
	if err := r.scan(all.String()); err != nil {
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
	if len(r.open) > maxDepth {
		return r.start.Errorf("includes are nested more than %d deep", maxDepth)
	}
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return r.start.Errorf("%w", err)
		case !info.Mode().IsRegular():
			return r.start.Errorf("%s is not a file", path)
		}
		if err := r.charge(includeCost); err != nil {
			return err
		}
		return r.readFile(path)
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
		case c == ';' && !isLogin(r.keyword):
			err = r.end()
		case c == '\'', c == '"':
			n, err = r.quoted(s)
		case c == '#':
			n, err = r.call(s)
		default:
			n = max(identifierLength(s), 1)
			r.parameter = append(r.parameter, s[:n]...)
		}
		if r.depth == 0 {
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
	n := max(quotedLength(s), 1)
	if n == 1 && r.inStatement() {
		n = strings.IndexByte(s[1:], s[0]) + 2
		if n == 1 || parameterInString().MatchString(s[:n]) {
			return 0, r.at.Errorf("a quote is not closed")
		}
	}
	r.parameter = append(r.parameter, s[:n]...)
	return n, nil
}
