package row

// MayHaveTwins reports whether several rows may have the key that is among the known values.
func (s *Schema) MayHaveTwins(known Row) bool {
	for _, index := range s.Keys {
		if known.Find(index).Kind == Null { // any number of rows may have NULL
			return true
		}
	}
	return !s.hasRealKey()
}

// hasRealKey is false where GoldenGate may have marked every column that it
// could, which it does for a table that has no key.
func (s *Schema) hasRealKey() bool {
	for i := range s.Columns {
		if c := &s.Columns[i]; !c.Key && c.Compares() {
			return len(s.Keys) > 0
		}
	}
	return false
}

// Compares reports whether = works on a column.
func (c *Column) Compares() bool { return c.Kind != Float && !c.IsLarge() }

// IsLarge reports whether a column is of a type that = may not work on.
func (c *Column) IsLarge() bool {
	switch c.NativeType {
	case 8, 24, 108, 109, 112, 113, 114, // Oracle: LONG, LONG RAW, objects, CLOB, BLOB, BFILE
		245, 249, 250, 251, 252, // MySQL: JSON, and TEXT and BLOB in four sizes
		-1, -4, -10: // ODBC: long text, binary and national text
		return c.Kind == Text || c.Kind == Binary
	}
	return c.IsXML()
}
