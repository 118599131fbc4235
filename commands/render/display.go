package render

// Level is how much of something is shown.
type Level string

// The levels. Data, Values and Changes are those of DETAIL alone.
const (
	Off     Level = "OFF"
	On      Level = "ON"
	Detail  Level = "DETAIL"
	Data    Level = "DATA"
	Values  Level = "VALUES"
	Changes Level = "CHANGES"
)

// Decodes reports whether the level shows columns by name and value.
func (l Level) Decodes() bool { return l == Values || l == Changes }

// Display is the switches that decide how a record is shown.
type Display struct {
	Ghdr, Detail, FileHeader, HeaderTokens, GGSTokens, UserTokens Level
	RecLen                                                        int
	EBCDICDump, EBCDICHeader                                      bool
}

// DefaultDisplay returns the switches as a session starts with them.
func DefaultDisplay() Display {
	return Display{Ghdr: Off, Detail: Off, FileHeader: Off, HeaderTokens: Off, GGSTokens: Off, UserTokens: Off, RecLen: 140}
}
