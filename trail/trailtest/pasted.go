package trailtest

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// CutLines breaks each line at a terminal's width.
func CutLines(text string, width int) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		for ; len(line) > width+1; line = line[width:] {
			b.WriteString(line[:width] + "\n")
		}
		b.WriteString(line)
	}
	return b.String()
}

// PastedForms returns a text as people paste and save it, by the name of each form.
func PastedForms(text string) map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text) // any UTF-8 can be encoded
	blanks, trailing := regexp.MustCompile(" +"), regexp.MustCompile(" +\n")
	forms := map[string]string{
		"plain": text, "UTF-16": utf16, "no last line end": strings.TrimRight(text, "\n"),
		"CR LF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"single blanks": blanks.ReplaceAllString(text, " "), "tabs": blanks.ReplaceAllString(text, "\t "),
		"no-break blanks": strings.ReplaceAll(text, " ", "\u00a0"),
		"indented":        strings.ReplaceAll("\n"+text, "\n", "  \n    "),
		"colours":         strings.ReplaceAll(text, "\n", "\x1b[0m\n"),
		"double spaced":   strings.ReplaceAll(text, "\n", "\n\n"),
		"prompts":         "GGSCI (host) 1> view report\n" + strings.ReplaceAll(text, "\n\n", "\nGGSCI (host as ogg@db) 2>\n") + "[oracle@host ogg]$ ",
	}
	seen := map[string]bool{} // widths beyond the longest line all give the same
	for width := 32; width <= 132; width++ {
		cut := CutLines(text, width)
		if width%2 == 0 {
			cut = trailing.ReplaceAllString(cut, "\n")
		}
		if !seen[cut] {
			forms[fmt.Sprint("cut at ", width)], seen[cut] = cut, true
		}
	}
	return forms
}
