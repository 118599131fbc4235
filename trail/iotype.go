package trail

import (
	"iter"
	"strconv"
	"strings"
)

// IOType is a record's operation.
type IOType uint16

// The types that have a meaning here. Any other number is a record too.
const (
	Delete          IOType = 3
	Insert          IOType = 5
	Update          IOType = 10
	UpdateComp      IOType = 11
	FieldComp       IOType = 15
	Truncate        IOType = 100
	PKUpdate        IOType = 115
	LargeObject     IOType = 116
	PKUpdate32      IOType = 117
	SequenceOp      IOType = 132
	UnifiedUpdate   IOType = 134
	UnifiedPKUpdate IOType = 135
	Upsert          IOType = 140 // inserts the row, or updates it if it exists
	RestartAbend    IOType = 150
	RestartOK       IOType = 151
	recoveryEnd     IOType = 152
	DDL             IOType = 160
	RecordFragment  IOType = 161
	Metadata        IOType = 170
	Comment         IOType = 205

	// FileHeader is stored nowhere: it lies just above the numbers that a record can hold.
	FileHeader IOType = 256
)

var typeNames = [FileHeader + 1]string{
	1: "Abort", 2: "Commit", Delete: "Delete", 4: "EndRollBack", Insert: "Insert", 6: "Prepared",
	7: "TMF-Shutdown", 8: "TransBegin", 9: "TransRelease", Update: "Update", UpdateComp: "UpdateComp",
	12: "FileAlter", 13: "FileCreate", 14: "FilePurge", FieldComp: "FieldComp", 16: "FileRename",
	17: "AuxPointer", 18: "NetworkCommit", 19: "NetworkAbort", 20: "CurrentPos",
	89: "SQL/MX DDL OP", 90: "GGSSQLCol", Truncate: "GGSPurgedata", 101: "GGSPurgeFile",
	102: "GGSCreateFile", 103: "GGSAlterFile", 104: "GGSRenameFile", 105: "GGSSetmode",
	106: "GGSChangeLabel", 107: "GGSControl", PKUpdate: "GGSPKUpdate", LargeObject: "LargeObject",
	PKUpdate32: "GGSKeyFieldComp32", SequenceOp: "GGSSequenceOp", UnifiedUpdate: "GGSUnifiedUpdate",
	UnifiedPKUpdate: "GGSUnifiedPKUpdate", Upsert: "GGSUpsert", RestartAbend: "RestartAbend", RestartOK: "RestartOK",
	recoveryEnd: "RecoveryEnd", DDL: "DDLOP", RecordFragment: "RecordFragment", Metadata: "Metadata",
	200: "GGSBulkio", 201: "GGSFileClose", 202: "GGSLoggerTS", 203: "GGSExtractTS", 204: "GGSCollectTS",
	Comment: "GGSComment", FileHeader: "FileHeader",
}

func (t IOType) String() string {
	if t <= FileHeader && typeNames[t] != "" {
		return typeNames[t]
	}
	return "Type" + strconv.Itoa(int(t))
}

// NamedTypes yields the stored types that have a name, in numeric order.
func NamedTypes() iter.Seq[IOType] {
	return func(yield func(IOType) bool) {
		for t := range FileHeader {
			if typeNames[t] != "" && !yield(t) {
				return
			}
		}
	}
}

// ParseIOType reads a type's name, in any letter case, or its number, as 140 or Type140.
func ParseIOType(text string) (IOType, bool) {
	digits := strings.TrimPrefix(strings.ToLower(text), "type")
	if n, err := strconv.ParseUint(digits, 10, 8); err == nil {
		return IOType(n), true
	}
	for t := range FileHeader + 1 {
		if strings.EqualFold(text, t.String()) {
			return t, true
		}
	}
	return 0, false
}

// IsChange reports whether records of this type belong to a transaction.
func (t IOType) IsChange() bool {
	switch t {
	case FileHeader, Metadata, Comment, RestartAbend, RestartOK, recoveryEnd:
		return false
	}
	return true
}

// IsInsert reports whether this adds a row that did not exist. An Upsert's row may have existed.
func (t IOType) IsInsert() bool { return t == Insert }

// IsUpdate reports whether this is any kind of update.
func (t IOType) IsUpdate() bool {
	switch t {
	case Update, UpdateComp, FieldComp, UnifiedUpdate:
		return true
	}
	return t.IsKeyUpdate()
}

// IsKeyUpdate reports whether this is an update that changes the row's key.
func (t IOType) IsKeyUpdate() bool {
	return t == PKUpdate || t == PKUpdate32 || t == UnifiedPKUpdate
}

// IsUnified reports whether this is an update whose one record has both images.
func (t IOType) IsUnified() bool { return t == UnifiedUpdate || t == UnifiedPKUpdate }

func (t IOType) holdsColumns() bool {
	switch t {
	case Delete, Upsert:
		return true
	case UpdateComp: // its layout is not known
		return false
	}
	return t.IsInsert() || t.IsUpdate()
}

// BeforeLengthSize returns the size of the length that stands before the two
// images of this type, or 0 for a type with one image.
func (t IOType) BeforeLengthSize() int {
	switch t {
	case PKUpdate:
		return 2
	case PKUpdate32, UnifiedUpdate, UnifiedPKUpdate:
		return 4
	}
	return 0
}
