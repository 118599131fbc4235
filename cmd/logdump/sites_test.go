package main

import (
	"testing"

	"logdump/trail/trailtest"
)

func TestBalanceOnSites(t *testing.T) {
	runScripts(t, "scripts/sites", "SITES="+trailtest.Shared(t, "texts/sites"), "CASES="+trailtest.Shared(t, "cases"))
}
