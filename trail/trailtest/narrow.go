package trailtest

import (
	"slices"
	"strconv"

	"logdump/trail"
)

// narrow goes round five transactions of 16 changes in all, whose types and
// lengths are those of Oracle's demo trail. The keys are new in each round.
type narrow struct {
	*source
	customers, orders *Table
	step, lastID      int
	placed            []Row // this round's orders
}

func newNarrow(s *source) *narrow {
	w := &narrow{source: s}
	w.customers, w.orders = demoTables("SHOWROOM.CUSTOMER", "SHOWROOM.PURCHASE")
	return w
}

func (w *narrow) tables() []*Table { return []*Table{w.customers, w.orders} }

func (w *narrow) act() {
	w.step++
	switch w.step % 5 {
	case 1:
		w.placed = w.placed[:0]
		w.addCustomer("NORTH TRADE CO.", "SPOKANE")
		w.addCustomer("SUMMIT TOOLS INC", "BOULDER")
		w.addOrders("VAN", "TRUCK")
	case 2:
		w.addCustomer("PAT'S TRAILERS INC", "GAINESVILLE")
		w.addCustomer("KIM'S USED BIKES", "PUEBLO")
		w.addCustomer("LEE'S SAILS", "OLYMPIA")
	case 3:
		w.addOrders("VAN", "CANOE", "TRUCK")
	case 4:
		for _, order := range w.placed[:3] {
			before := slices.Clone(order[:5])
			order[4] = V(w.number(10000, 90000) + ".00")
			w.emit(Record{Type: trail.UnifiedUpdate, Table: w.orders, Before: before, After: order[:5]})
		}
		code := V(w.code(w.lastID - 3))
		w.emit(Record{
			Type: trail.UnifiedUpdate, Table: w.customers,
			Before: Row{code, {}, V("OLYMPIA"), V("WA")}, After: Row{code, {}, V("NEW YORK"), V("NY")},
		})
	default:
		for _, order := range w.placed[3:] {
			w.emit(Record{Type: trail.Delete, Table: w.orders, Before: order})
		}
	}
}

func (w *narrow) addCustomer(name, city string) {
	w.lastID++
	w.emit(Record{Type: trail.Insert, Table: w.customers, After: Values(w.code(w.lastID), name, city, "WA")})
}

func (w *narrow) addOrders(products ...string) {
	for _, product := range products {
		w.lastID++
		order := Values(w.code(w.lastID), w.date(), product, strconv.Itoa(100+w.lastID%900), w.number(10000, 90000)+".00", w.number(1, 9), w.number(100, 900))
		w.emit(Record{Type: trail.Insert, Table: w.orders, After: slices.Clone(order)})
		w.placed = append(w.placed, order)
	}
}

// code spells a number in four characters. It comes round after 14 million.
func (w *narrow) code(n int) string {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	var code [4]byte
	for i := range code {
		code[len(code)-1-i] = digits[n%len(digits)]
		n /= len(digits)
	}
	return string(code[:])
}
