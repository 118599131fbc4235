// Package trail reads and copies Oracle GoldenGate trail files.
//
// [Open] gives a [Trail]: one file, or a numbered series read as one. There are
// two ways through it, which agree on every [Record], [Change] and [Transaction]:
//
//   - A [Scan] is for whatever reads more than a screenful. [Read] hands each [Chunk] of a
//     [Selection] to a job on any core, merges the results in order, and returns the [Coverage].
//   - A [Reader] is the cursor. It steps in either direction, and sees what is written later.
//
// Bytes that are not a record are [Damage], after which both go on. A [Writer]
// copies records into a new file. Package format decodes what a record holds.
//
// Files are memory-mapped, so a record is a view, which is valid as long as its
// chunk or until the reader's next step. A scan survives a file that is cut
// while it is read; use a Reader inside [Guard] for that.
//
// To read the source, start with record.go and transaction.go, then reader.go for the
// cursor and scanner.go for the scan, which is built on it. catalog.go names the records of both.
package trail
