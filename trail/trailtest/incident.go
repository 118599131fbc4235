package trailtest

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"logdump/trail"
	"logdump/trail/format"
)

// writeIncident writes the sample for the manual's recipes. A batch job zeroes the credit
// of four accounts, and afterwards a teller gives one of them another, and renames a second.
func writeIncident(prefix string) error {
	accounts := &Table{Name: "BANK.ACCOUNTS", Columns: []format.Column{Key(Integer("ID", 0)), Varchar("OWNER", 20), Integer("CREDIT", 0)}}
	b := NewBuilder(Release19, 0)
	add := func(minute int, user string, before, after Row) {
		rec := Record{Type: trail.UnifiedUpdate, TransInd: trail.Only, Table: accounts, Before: before, After: after}
		if before == nil {
			rec.Type = trail.Insert
		}
		rec.Time = Epoch.Add(time.Duration(minute) * time.Minute)
		rec.CSN, rec.ID = strconv.Itoa(5000+minute), "1.1."+strconv.Itoa(minute)
		rec.UserTokens = []string{"TKN-USER", user}
		b.Add(rec)
	}
	owners := []string{"Ada", "Ben", "Cho", "Dee"}
	for i, owner := range owners {
		add(1+i, "WEB", nil, Values(strconv.Itoa(1+i), owner, strconv.Itoa(500*(1+i))))
	}
	for i, owner := range owners {
		add(12+i, "BATCH", Values(strconv.Itoa(1+i), owner, strconv.Itoa(500*(1+i))), Values(strconv.Itoa(1+i), owner, "0"))
	}
	add(41, "TELLER7", Values("3", "Cho", "0"), Values("3", "Cho", "750"))
	add(45, "TELLER7", Values("2", "Ben", "0"), Values("2", "Benita", "0"))
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return err
	}
	return os.WriteFile(b.Path(prefix), b.Bytes, 0o644)
}
