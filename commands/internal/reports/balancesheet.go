package reports

import (
	"io"
	"slices"

	"logdump/trail/query/balance"
	"logdump/trail/query/balance/advice"
	"logdump/trail/write/sheet"
)

// writeAnswer writes the parameters, JSON or CSV, and returns what the text form says in its body.
func writeAnswer(out io.Writer, format sheet.Format, a *advice.Answer) (notes []string, err error) {
	var parameters string
	switch {
	case a.Survey != nil:
		err = writeProcesses(out, format, append(slices.Clip(a.Survey.Groups), a.Survey.Unmapped), true)
	case format != "":
		err = writeProcesses(out, format, a.Plan.Processes, a.Proposal != nil)
	case a.Proposal != nil:
		parameters, err = a.Proposal.Parameters()
	default:
		parameters, notes, err = a.Plan.Parameters()
	}
	if err != nil {
		return nil, err
	}
	if unused := unusedProcesses(a.Plan); unused != "" {
		notes = append(notes, "there is "+unused)
	}
	if a.Plan != nil {
		for _, reason := range a.Plan.Unspread {
			if reason.Why == reason.NoRanges || reason.Why == a.Plan.Caps[reason.Table].Why { // and not what was asked for
				notes = append(notes, reason.String())
			}
		}
	}
	_, err = io.WriteString(out, parameters)
	return append(notes, balanceRisks(a)...), err
}

// writeProcesses writes an object for each process, or a CSV row for each share of a table.
// With groups, a process that has no name stands for the tables that nobody maps.
func writeProcesses(out io.Writer, format sheet.Format, processes []*balance.Process, withGroups bool) error {
	columns := []string{"process", "bytes", "records", "peak_hour_bytes", "tables"}
	if format == sheet.CSV {
		columns = []string{"process", "name", "bytes", "records", "range", "ranges"}
	}
	if withGroups {
		columns = append(columns, "group")
	}
	s := sheet.New(out, format, columns...)
	for i, process := range processes {
		row := func(fill func()) {
			if withGroups && process.Group == "" {
				s.Null()
			} else {
				s.Int(int64(i + 1))
			}
			if fill(); withGroups {
				s.OptionalText(process.Group)
			}
			_ = s.End() // the sheet keeps its first error
		}
		if format == sheet.CSV {
			for _, share := range process.Shares {
				row(func() {
					if writeShare(s, share); share.Spread() {
						s.Int(int64(share.Range)).Int(int64(share.Ranges))
					} else {
						s.Null().Null()
					}
				})
			}
		} else if len(process.Shares) > 0 || process.Group != "" {
			row(func() { writeProcess(s, process) })
		}
	}
	return s.Err()
}

func writeProcess(s *sheet.Sheet, process *balance.Process) {
	s.Int(process.Bytes).Int(process.Records).Int(process.Peak.Bytes).List(func() {
		for _, share := range process.Shares {
			s.Object([]string{"name", "bytes", "records", "range"}, func() {
				if writeShare(s, share); share.Spread() {
					s.List(func() { s.Int(int64(share.Range)).Int(int64(share.Ranges)) })
				}
			})
		}
	})
}

func writeShare(s *sheet.Sheet, share balance.Share) {
	s.Text(share.Name).Int(share.Part(share.Bytes)).Int(share.Part(share.Records))
}
