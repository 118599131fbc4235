// Package advice answers BALANCE: it weighs the trails, then plans for an empty
// site or for the groups that exist, or only describes their layout.
package advice

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/query/balance"
	"logdump/trail/query/balance/site"
	"logdump/trail/query/balance/weigh"
	"logdump/trail/row"
	"logdump/trail/text"
)

// Question is what is asked. With a Site, and neither a number of processes nor a limit, it is about today's layout.
type Question struct {
	Selections []trail.Selection
	Settings   row.Settings
	Request    balance.Request
	Site       *site.Site
	// Together and TogetherFiles name tables that must stay together.
	Together      [][]Pattern
	TogetherFiles []*balance.TogetherFile
}

// Pattern is a typed name, which may have wildcards.
type Pattern struct {
	Text  string
	Match func(table string) bool
}

// Answer has a Survey or a Plan.
type Answer struct {
	Sample *weigh.Sample
	Survey *site.Survey
	Plan   *balance.Plan
	// Proposal is the plan as a change to the site, if there is one.
	Proposal *site.Proposal
	// Splits is how many transactions today's layout, or an uncoupled plan, can split.
	Splits int64
	// Notes is what the user must know of the files that were read.
	Notes []string
}

// Plans reports whether the question is for a plan.
func (q Question) Plans() bool { return q.Request.Processes > 0 || q.Request.Limit > 0 }

// Give reads the trails once, and for an uncoupled plan twice.
func Give(ctx context.Context, q Question) (a *Answer, err error) {
	options := weigh.Options{Settings: q.Settings, By: q.Request.By}
	if q.Site != nil {
		options.Home, options.OnlyWithHome = q.Site.Home, q.Plans()
	}
	a = &Answer{}
	if a.Sample, err = weigh.Trails(ctx, q.Selections, options); err != nil {
		return nil, err
	}
	load, request := a.Sample.Load, q.Request
	if request.Together, err = a.together(q, &load); err != nil {
		return nil, err
	}
	switch {
	case !q.Plans():
		a.Splits = a.Sample.Splits
		a.Survey, err = q.Site.Survey(load, request)
	case q.Site == nil:
		a.Plan, err = balance.Make(load, request)
	default:
		if a.Proposal, err = q.Site.Replan(load, request); err == nil {
			a.Plan, a.Notes = a.Proposal.Plan, append(a.Notes, a.Proposal.Notes...)
		}
	}
	if err == nil && a.Plan != nil && request.Uncoupled {
		a.Splits, err = weigh.Splits(ctx, q.Selections, a.Plan)
	}
	return a, err
}

// together finds the sets that were asked for, and adds to the load those of their tables that the trail does not have.
func (a *Answer) together(q Question, load *balance.Load) (sets [][]*balance.Table, err error) {
	if len(q.Together)+len(q.TogetherFiles) == 0 {
		return nil, nil
	}
	var named []*balance.Table
	if q.Site != nil {
		if named, err = q.Site.Named(*load); err != nil {
			return nil, err
		}
	}
	tables := slices.Concat(load.Tables, named)
	for _, patterns := range q.Together {
		var set []*balance.Table
		for _, pattern := range patterns {
			matched := slices.DeleteFunc(slices.Clone(tables), func(t *balance.Table) bool { return !pattern.Match(t.Name) })
			if len(matched) == 0 {
				return nil, fmt.Errorf("TOGETHER names %q, which matches no table in the trail", pattern.Text)
			}
			set = append(set, matched...)
		}
		sets = append(sets, set)
	}
	for _, f := range q.TogetherFiles {
		ties, err := f.Tie(tables)
		if err != nil {
			return nil, err
		}
		sets, tables, load.Tables = append(sets, ties.Sets...), append(tables, ties.Unseen...), slices.Concat(load.Tables, ties.Unseen)
		if len(ties.Sets) == 0 {
			a.Notes = append(a.Notes, f.Path+" ties none of these tables to another")
		} else if n := len(ties.Unknown); n > 0 {
			a.Notes = append(a.Notes, fmt.Sprintf("%s names %s that the sample never saw, such as %s",
				f.Path, text.Count(n, "table"), strings.Join(ties.Unknown[:min(n, 3)], ", ")))
		}
	}
	return sets, nil
}

// Untied returns the plan with nothing held together, to show what that costs, or nil if nothing is.
func (a *Answer) Untied() *balance.Plan {
	if len(a.Plan.Groups) == 0 {
		return nil
	}
	asked := a.Plan.Request
	free, _ := balance.Make(a.Plan.Load, balance.Request{ // with no limit, a load that has one plan has another
		Processes: max(asked.Processes, len(a.Plan.Processes)), By: asked.By, Uncoupled: true, NoRange: asked.NoRange, Target: asked.Target,
	})
	return free
}
