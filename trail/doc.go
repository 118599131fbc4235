// Package trail reads and copies Oracle GoldenGate trail files.
//
// [Open] gives a [Trail]: one file, or a numbered series read as one. A
// [Reader] walks it in either direction and yields each [Record], with its
// table resolved. Bytes that are no record come as a [*Damage] error, after
// which the walk goes on. [Trail.Transactions] groups the same walk into
// transactions, and a [Writer] copies records into a new file.
//
// Files are memory-mapped, so a record is a view that is valid until the
// reader's next step. Read inside [Guard] where a file might be truncated.
//
// # Format
//
// Everything is made of tokens:
//
//	+----+------+--------+----------------+
//	| id | info | length | length bytes   |
//	| 1  | 1    | 2      |                |
//	+----+------+--------+----------------+
//
// A file is a header followed by records. Both lie between two markers that
// hold the total length, markers included, so a file reads backwards too:
//
//	'F' info total | groups of tokens                     | 'Z' info total
//	'G' info total | H header | D data | T tokens | U user | 'Z' info total
//
// There is no checksum. docs/format.md has every field, and how sure each is.
package trail
