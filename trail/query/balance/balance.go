// Package balance weighs the tables of a trail, and divides them among processes.
//
// [Answer] takes these steps, each of which has its files:
//
//   - Weigh the tables, and find which of them transactions tie together: weigh, keys, ddl.
//   - Plan, by numbers alone: plan, cluster, divide, limit, moves.
//   - For an empty site, write parameters: parameters.
//   - For groups that exist, look their statements up (site, mapping) and check them (survey). Then
//     give the plan's processes their names and statements: replan, blocks, wildcard, rewrite.
package balance

import (
	"context"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// Question is what is asked. With a Site, and neither a number of processes nor a limit, it is about today's layout.
type Question struct {
	// Selections says what is weighed. All of each trail is read, for its tables, their ties and its DDL.
	Selections []trail.Selection
	Decoding   row.Settings
	Request    Request
	// Site is the groups that exist, or nil.
	Site *Site
	// Together and TogetherFiles name tables that must stay together.
	Together      [][]tablename.Name
	TogetherFiles []*TogetherFile
}

// Plans reports whether the question is for a plan.
func (q Question) Plans() bool { return q.Request.Processes > 0 || q.Request.Limit > 0 }

// Result has a Survey or a Plan.
type Result struct {
	Sample *Sample
	Survey *Survey
	Plan   *Plan
	// Proposal is the plan as a change to the site, if there is one.
	Proposal *Proposal
	// Splits is how many transactions today's layout, or an uncoupled plan, can split.
	Splits int64
	// Notes is what the user must know of the files that were read.
	Notes []string
}

// Answer reads the trails once, and for an uncoupled plan twice.
func Answer(ctx context.Context, q Question) (*Result, error) {
	sample, err := weigh(ctx, q, q.homes(), q.Plans())
	if err != nil {
		return nil, err
	}
	r := &Result{Sample: sample, Splits: sample.splits}
	load := sample.Load
	site := q.Site
	request := q.Request
	request.severalTrails = len(q.Selections) > 1
	if site != nil {
		if q.Plans() && !request.Anyway {
			site = site.withoutStrangers(load.Tables)
		}
		if len(site.LeftOut) > 0 {
			r.Notes = append(r.Notes, "Left out: "+firstFew(site.LeftOut, 25))
		}
		if load.Tables, err = site.withNamed(ctx, load.Tables); err != nil {
			return nil, err
		}
	}
	if request.Together, err = r.together(ctx, q, site, &load); err != nil {
		return nil, err
	}
	if request.Only != nil {
		load.Tables = slices.DeleteFunc(slices.Clone(load.Tables), func(t *Table) bool { return !request.Only(t.Name) })
	}

	switch {
	case !q.Plans():
		r.Survey, err = site.survey(ctx, load, request)
	case site == nil:
		r.Plan, err = planForEmptySite(load, request)
	default:
		r.Proposal, err = site.replan(ctx, load, request)
	}
	if err != nil {
		return nil, err
	}
	if r.Proposal != nil {
		r.Plan = r.Proposal.Plan
		r.Notes = append(r.Notes, r.Proposal.notes...)
	}
	if r.Plan != nil && request.Uncoupled {
		again, err := weigh(ctx, q, r.Plan.homes(), true)
		if err != nil {
			return nil, err
		}
		r.Splits = again.splits
	}
	return r, nil
}

// homes says where each table's changes go before there is a plan.
func (q Question) homes() homeFinder {
	if q.Site != nil {
		return q.Site.homes()
	}
	return func(t *Table) (home, error) {
		if q.Request.Only != nil && !q.Request.Only(t.Name) {
			return nowhere, nil
		}
		return 1, nil
	}
}

// together finds the sets that were asked for, and adds to the load those of their tables that the trail does not have.
func (r *Result) together(ctx context.Context, q Question, site *Site, load *Load) (sets [][]*Table, err error) {
	tables := slices.DeleteFunc(slices.Clone(load.Tables), func(t *Table) bool { return t.written.IsPattern() })
	for _, patterns := range q.Together {
		var set []*Table
		for _, pattern := range patterns {
			matched := slices.DeleteFunc(slices.Clone(tables), func(t *Table) bool { return !pattern.Match(t.Name) })
			if len(matched) == 0 {
				return nil, fmt.Errorf("%q, which is to stay together with others, matches no table of the plan", pattern.String())
			}
			set = append(set, matched...)
		}
		sets = append(sets, set)
	}
	for _, f := range q.TogetherFiles {
		ties, err := f.tie(tables)
		if err != nil {
			return nil, err
		}
		if site != nil {
			if err := site.lookUpAll(ctx, ties.Unseen); err != nil {
				return nil, err
			}
		}
		sets = append(sets, ties.Sets...)
		tables = append(tables, ties.Unseen...)
		load.Tables = slices.Concat(load.Tables, ties.Unseen)
		if len(ties.Sets) == 0 {
			r.Notes = append(r.Notes, f.Path+" ties none of these tables to another")
		} else if len(ties.Unknown) > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("%s names %s that the sample never saw, such as %s",
				f.Path, text.Count(len(ties.Unknown), "table"), text.FirstFew(ties.Unknown, 3)))
		}
	}
	return sets, nil
}

func firstFew[T fmt.Stringer](values []T, n int) string {
	var names []string
	for _, value := range values {
		names = append(names, value.String())
	}
	return text.FirstFew(names, n)
}
