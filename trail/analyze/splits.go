package analyze

import (
	"context"

	"logdump/trail"
	"logdump/trail/balance"
)

// CountSplits returns how many transactions a plan can divide among processes.
func CountSplits(ctx context.Context, sources []Source, plan *balance.Plan) (splits int64, err error) {
	const spread = -1
	homes := map[string]int{}
	for i, process := range plan.Processes {
		for _, share := range process.Shares {
			homes[share.Name] = i + 1
			if share.Spread() {
				homes[share.Name] = spread
			}
		}
	}
	for _, source := range sources {
		var byID perTable[int]
		first, split := 0, false
		_, err := source.Trail.Transactions(ctx, source.From, trail.Visitor{
			Record: func(rec *trail.Record, _ bool) error {
				if rec.Table == nil || !rec.Type.IsChange() || rec.IsBefore() && rec.Type.IsUpdate() {
					return nil
				}
				home, isNew := byID.of(rec.Table)
				if isNew {
					*home = homes[rec.Table.Name]
				}
				if first == 0 {
					first = *home
				} else if *home != 0 {
					split = split || *home != first || first == spread
				}
				return nil
			},
			End: func(*trail.Transaction) error {
				if split {
					splits++
				}
				first, split = 0, false
				return nil
			},
			Damage: refuseDamage,
		})
		if err != nil {
			return 0, err
		}
	}
	return splits, nil
}
