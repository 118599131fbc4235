package render

import (
	"strings"
	"testing"
	"time"
)

func TestGrid(t *testing.T) {
	const long = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGH"
	terminal := Medium{Width: func() int { return 40 }}
	for _, test := range []struct {
		medium Medium
		text   GridColumn
		want   string
	}{
		{Medium{}, GridColumn{Heading: "Name", Cuts: true}, `
      Name
   1  abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGH  ###########################
  20  北京                                          .
`},
		{terminal, GridColumn{Wraps: true}, `
   1  abcdefghijklmnopqrstu  ##########
      vwxyz0123456789ABCDEF
      GH
  20  北京                   .
`},
		{terminal, GridColumn{Cuts: true}, `
   1  abcdefghijklmnopqr...  ##########
  20  北京                   .
`},
	} {
		g := NewGrid(GridColumn{Right: true}, test.text, GridColumn{Bar: true})
		g.Indent = 2
		g.AddWithBar(1000, "1", long, ".")
		g.AddWithBar(1, "20", "北京", ".")
		var out strings.Builder
		NewPrinter(&out, test.medium, time.UTC).PutGrid(g, nil)
		if got := "\n" + out.String(); got != test.want {
			t.Errorf("got%swant%s", got, test.want)
		}
	}
}
