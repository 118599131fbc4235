package trail_test

import (
	"context"
	"fmt"
	"log"

	"logdump/trail"
)

// This prints the first deletes of a series, with their transaction's CSN.
func Example() {
	ctx := context.Background()
	t, err := trail.Open(ctx, "../testdata/dirdat/aa")
	if err != nil {
		log.Fatal(err)
	}
	r := t.Reader(ctx, t.Start())
	defer r.Close()
	r.Need = trail.NeedChanges

	for shown := 0; shown < 3; {
		rec, err := r.Next()
		if err != nil {
			break // io.EOF, or a *trail.Damage that Next could go on after
		}
		if rec.Type != trail.Delete {
			continue
		}
		fmt.Println(rec.Position, rec.Name(), rec.Transaction().CSN())
		shown++
	}
	// Output:
	// 0:14338 APP.SESSIONS 7400261
	// 0:14484 APP.SESSIONS 7400261
	// 0:18387 APP.SESSIONS 7400340
}
