package reports

import (
	"cmp"
	"fmt"

	"logdump/trail"
	"logdump/trail/ogg"
)

// anyGroup stands in a GGSCI command for a group whose name is not known.
const anyGroup = "<name>"

// alterCommand returns the GGSCI command that sets a Replicat or a pump to a position.
func alterCommand(kind ogg.Kind, group string, at trail.Position) string {
	return fmt.Sprintf("ALTER %s %s, EXTSEQNO %d, EXTRBA %d", kind, cmp.Or(group, anyGroup), at.Seqno, at.RBA)
}

// skipCommand returns the GGSCI command that sets a Replicat past a transaction.
func skipCommand(replicat string, tx *trail.Transaction) string {
	return alterCommand(ogg.Replicat, replicat, tx.End)
}
