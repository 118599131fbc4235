package trail

import "testing"

// RememberFew makes Last read twice for all but the smallest counts.
func RememberFew(t *testing.T) {
	usual := maxRecent
	maxRecent = 5
	t.Cleanup(func() { maxRecent = usual })
}
