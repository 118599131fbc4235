package commands

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"

	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
)

type showArgs struct {
	What syntax.Keyword `parser:"@('ENV' | 'FILTER' | 'RECTYPE' | 'TIME' | 'OPEN')?"`
}

func (s *Session) showState(args *showArgs) error {
	switch args.What {
	case "FILTER":
		s.out.Filter(&s.filter)
	case "RECTYPE":
		for t := range trail.NamedTypes() {
			s.out.Linef("%3d - %s", uint16(t), t)
		}
	case "TIME":
		return s.showTime()
	case "OPEN":
		return s.showOpen()
	default:
		return s.showEnvironment()
	}
	return nil
}

func (s *Session) showEnvironment() error {
	line := func(label, format string, args ...any) { s.out.Linef("%-20s: %s", label, fmt.Sprintf(format, args...)) }
	charset := map[bool]string{false: "ASCII", true: "EBCDIC"}
	dir, _ := os.Getwd() // blank if it is gone
	line("Version", "logdump %s", s.console.Version)
	line("Current Directory", "%s", dir)
	order := trail.BigEndian
	if s.trail == nil {
		line("LogTrail", "*Not Open*")
	} else if f, err := s.currentFile(); err != nil {
		line("LogTrail", "%s", err)
	} else {
		order = f.ColumnOrder()
		line("LogTrail", "%s", f.Path)
		line("Trail Format", "New")
		line("End of File", "%d", f.Size())
		line("Current Position", "%d %s", s.cursor.RBA, map[bool]string{false: "Forward", true: "Reverse"}[s.reverse])
		line("Next Position", "%d", s.beyond(s.cursor).RBA)
		line("Last Modtime", "%s", s.out.Clock.Format(trail.TimestampOf(f.ModTime())))
	}
	line("Display RecLen", "%d", s.display.RecLen)
	line("Logtrail Filter", "%s", titled(onOff(s.filter.Active())))
	line("Show Ghdr", "%s", titled(s.display.Ghdr))
	line("Detail", "%s", titled(s.display.Detail))
	line("Trans History", "%d Transactions, Records %d, Bytes %d", s.largest.n, s.largest.records, s.largest.bytes)
	line("Local System", "%s", trail.ByteOrder(binary.NativeEndian.Uint16([]byte{1, 0})&1))
	line("Logtrail Data", "%s/%s", order, charset[s.ebcdic])
	line("Logtrail Headers", "%s", charset[s.display.EBCDICHeader])
	line("Dump", "%s", charset[s.display.EBCDICDump])
	line("Timeoffset", "%s", s.zoneName())
	line("Scan Notify Interval", "%d records, Scrolling %s", s.notify.every, titled(onOff(s.notify.scrolling)))
	return nil
}

func titled(level render.Level) string { return string(level[:1]) + strings.ToLower(string(level[1:])) }
