package trail

// Selector decides whether a job takes a record. A nil Selector takes all.
type Selector func(*Record) (bool, error)

// Takes applies the selector.
func (s Selector) Takes(rec *Record) (bool, error) {
	if s == nil {
		return true, nil
	}
	return s(rec)
}

// TakesChange is Takes for a job that looks at changes alone.
func (s Selector) TakesChange(rec *Record) (bool, error) {
	if is := rec.IsChange(); !is || s == nil {
		return is, nil
	}
	return s(rec)
}

// Selection is what a job is to look at: a trail from some point on, through a filter.
type Selection struct {
	Trail *Trail
	From  Cursor
	// Need is what the selectors need.
	Need Need
	// NewSelector, if set, is called once for each worker.
	NewSelector func() Selector
}

// Scan returns the scan for a job that has that need itself.
func (s Selection) Scan(need Need) Scan {
	return Scan{Trail: s.Trail, From: s.From, Need: max(need, s.Need)}
}

// IsFromStart reports whether it starts where its trail does.
func (s Selection) IsFromStart() bool { return s.From.Position == s.Trail.Start().Position }

// Selector returns the filter for one more worker.
func (s Selection) Selector() Selector {
	if s.NewSelector == nil {
		return nil
	}
	return s.NewSelector()
}
