package params

import (
	"strings"

	"logdump/trail/text"
)

type macro struct {
	parameters map[string]int // the position of each, by its name in upper case
	body       string
}

var macroHead = text.LazyRegexp(`(?i)^\s*#(\w+)[\s&]*(?:PARAMS\s*\(([\s&,#\w]*)\)[\s&]*)?\bBEGIN\b`)

// define reads what follows the word MACRO, and returns its length.
func (r *reader) define(s string) (int, error) {
	r.parameter = r.parameter[:0]
	r.keyword = ""
	var definition strings.Builder
	for at, n := 0, 0; at < len(s); at += n {
		rest := s[at:]
		if strings.HasPrefix(rest, "--") {
			n = lineLength(rest)
			continue
		}
		n = max(identifierLength(rest), quotedLength(rest), 1)
		if strings.EqualFold(rest[:n], "END") && at > 0 && strings.IndexByte(" \t\n;)", s[at-1]) >= 0 {
			if after, ends := strings.CutPrefix(strings.TrimLeft(rest[n:], " \t\n"), ";"); ends {
				return len(s) - len(after), r.addMacro(definition.String())
			}
		}
		definition.WriteString(rest[:n])
	}
	return 0, r.start.Errorf("this MACRO has no END;")
}

var nestedMacro = text.LazyRegexp(`(?im)^\s*MACRO\s+#`)

func (r *reader) addMacro(definition string) error {
	head := macroHead().FindStringSubmatch(definition)
	if head == nil {
		return r.start.Errorf("a macro must have the form MACRO #name [PARAMS (#a, #b)] BEGIN ... END;")
	}
	m := &macro{parameters: map[string]int{}, body: strings.TrimSpace(definition[len(head[0]):])}
	for i, name := range strings.FieldsFunc(head[2], func(r rune) bool { return !isIdentifierByte(byte(r)) }) {
		m.parameters[strings.ToUpper(name)] = i
	}
	name := strings.ToUpper(head[1])
	switch earlier := r.macros[name]; {
	case nestedMacro().MatchString(m.body):
		return r.start.Errorf("this MACRO has no END; before the next one")
	case earlier != nil && earlier.body != m.body:
		return r.start.Errorf("this macro is already defined, with another text")
	}
	r.macros[name] = m
	return nil
}

// call expands the macro that s starts with, and returns the length of the call.
//
// Names hold # too, as in c##admin. So a # inside a word is copied if no macro has that name. If one has, the # is a
// call when parentheses follow. Without them it is copied after another #, or where the parameter maps nothing, and else refused.
func (r *reader) call(s string) (int, error) {
	n := 1 + identifierLength(s[1:])
	m := r.macros[strings.ToUpper(s[1:n])]
	inWord := isWordByte(r.last())
	plainHash := r.last() == '#' || !holdsNames(r.keyword)
	list, hasList := strings.CutPrefix(strings.TrimLeft(s[n:], " \t"), "(")
	switch {
	case m == nil && !inWord && holdsNames(r.keyword):
		return 0, r.at.Errorf("it calls a macro that is not defined before it")
	case m == nil, inWord && !hasList && plainHash:
		r.parameter = append(r.parameter, s[:n]...)
		return n, nil
	case inWord && !hasList:
		return 0, r.at.Errorf("cannot tell whether the # inside a name calls a macro: add () if it does, or quote the name")
	}
	var arguments []string
	// The parentheses after a macro with no parameters may be those of what it stands for.
	if hasList && (len(m.parameters) > 0 || strings.HasPrefix(strings.TrimSpace(list), ")")) {
		var closed bool
		arguments, list, closed = cutArguments(list)
		if !closed {
			return 0, r.at.Errorf("the call of a macro has no closing parenthesis")
		}
		n = len(s) - len(list)
	}
	switch {
	case len(arguments) != len(m.parameters):
		return 0, r.at.Errorf("the macro has %d PARAMS, and the call gives %d", len(m.parameters), len(arguments))
	case r.depth == maxDepth:
		return 0, r.at.Errorf("macros call each other in a loop, or more than %d deep", maxDepth)
	}
	body, err := r.substitute(m, arguments)
	if err != nil {
		return 0, err
	}
	r.depth++
	defer func() { r.depth-- }()
	return n, r.scan(body)
}

// holdsNames reports whether a parameter's words decide what is mapped. So does a line with no keyword yet.
func holdsNames(keyword string) bool {
	switch keyword {
	case "", "MAP", "TABLE", "SEQUENCE", "SOURCECATALOG", "DDL", "COLMATCH", "INCLUDE", "OBEY", "REPLICAT", "EXTRACT":
		return true
	}
	return strings.HasSuffix(keyword, "EXCLUDE")
}

// cutArguments reads up to a closing parenthesis. Braces hold an argument with commas in it.
func cutArguments(s string) (arguments []string, rest string, closed bool) {
	var argument strings.Builder
	for depth, n := 0, 0; s != ""; s = s[n:] {
		n = max(quotedLength(s), 1)
		switch c := s[0]; {
		case strings.HasPrefix(s, "--"):
			n = lineLength(s)
			continue
		case depth == 0 && (c == ',' || c == ')'):
			value := strings.Trim(argument.String(), " \t\n&")
			if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
				arguments = append(arguments, strings.TrimSpace(value[1:len(value)-1]))
			} else if value != "" || c == ',' {
				arguments = append(arguments, value)
			}
			argument.Reset()
			if c == ')' {
				return arguments, s[1:], true
			}
			continue
		case c == '(', c == '{':
			depth++
		case c == ')', c == '}':
			depth--
		}
		argument.WriteString(s[:n])
	}
	return nil, "", false
}

// substitute puts the arguments into the macro's body, but not into its strings.
func (r *reader) substitute(m *macro, arguments []string) (string, error) {
	var body strings.Builder
	for s, n := m.body, 0; s != "" && body.Len() <= r.bytesLeft; s = s[n:] {
		n = max(identifierLength(s), quotedLength(s), 1)
		if s[0] == '#' {
			n += identifierLength(s[1:])
			if i, ok := m.parameters[strings.ToUpper(s[1:n])]; ok && i < len(arguments) {
				body.WriteString(arguments[i])
				continue
			}
		}
		body.WriteString(s[:n])
	}
	return body.String(), r.charge(callCost + max(body.Len(), len(m.body)))
}
