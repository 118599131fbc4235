// Package format decodes the pieces that a trail is made of: tokens, the file
// header, definitions, column lists, DDL and CSNs. It takes bytes, and knows no file.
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
package format
