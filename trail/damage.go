package trail

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
)

// DamageKind is the likely cause of damage.
type DamageKind string

// The kinds of damage that a walk reports.
const (
	BadFrame     DamageKind = "bad_frame"
	ZeroFill     DamageKind = "zero_fill"
	CutShort     DamageKind = "cut_short"
	TextTransfer DamageKind = "text_transfer"
	Compressed   DamageKind = "compressed"
	NotATrail    DamageKind = "not_a_trail"
	WrongSize    DamageKind = "file_size" // the header's FileSize shows a loss that no other damage explains
	EmptyFile    DamageKind = "empty_file"
	MissingFile  DamageKind = "missing_file"
	WrongFile    DamageKind = "wrong_file" // by its header it does not follow the file before
	EarlyCopy    DamageKind = "early_copy"
	Unreadable   DamageKind = "unreadable"

	// InsideRecord is not a fault of the file: the cursor was set inside a record.
	InsideRecord DamageKind = "inside_record"
)

// NoRBA stands for a record that does not exist.
const NoRBA = -1

// Damage is a stretch of a trail where no record can be read.
type Damage struct {
	Kind DamageKind
	Path string
	Position
	Length int64
	Cause  string
	// Previous and Next are the good records on either side in the same file, or NoRBA.
	Previous, Next int64

	// within bounds the changes that may be lost here, or is nil if nothing does.
	within *Bounds
}

// AsDamage returns the damage that err is or wraps, or nil.
func AsDamage(err error) *Damage {
	if err == nil {
		return nil
	}
	d, _ := errors.AsType[*Damage](err)
	return d
}

// OfWholeFile reports whether the fault has no one place in its file.
func (d *Damage) OfWholeFile() bool {
	return slices.Contains([]DamageKind{Compressed, NotATrail, WrongSize, EmptyFile, MissingFile, WrongFile, EarlyCopy, Unreadable}, d.Kind)
}

func (d *Damage) Error() string {
	if d.OfWholeFile() {
		return d.Path + ": " + d.Cause
	}
	if d.Kind == InsideRecord {
		return fmt.Sprintf("%s is inside a record, which starts at RBA %d and ends at %d", d.Position, d.Previous, d.RBA+d.Length)
	}
	return d.BadRecord()
}

// BadRecord is the message that starts as the original's does.
func (d *Damage) BadRecord() string {
	return fmt.Sprintf("Bad record found at RBA %d in %s: %s; %s, %s", d.RBA, d.Path, d.Cause,
		neighbour("previous", d.Previous), neighbour("next", d.Next))
}

func neighbour(side string, rba int64) string {
	if rba == NoRBA {
		return "no " + side + " good record"
	}
	return fmt.Sprintf("%s good record at RBA %d", side, rba)
}

// ErrChanged is returned when a file shrinks or is replaced while it is open.
// Positions in it no longer mean anything. Its text is advice, to follow that of the error that wraps it.
var ErrChanged = errors.New("open it again")

// Guard runs work, and returns ErrChanged in place of the crash that reading
// the mapping of a truncated file causes. It covers the calling goroutine only.
func Guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }: // how the runtime reports a memory fault
			err = fmt.Errorf("a file shrank, or its disk failed, while it was being read: %w", ErrChanged)
		default:
			panic(fault)
		}
	}()
	return work()
}
