package trailtest

import (
	"fmt"
	"slices"
	"strconv"

	"logdump/trail"
	"logdump/trail/format"
)

// liveRows bounds the rows that a table remembers for later updates and deletes.
const liveRows = 64

// shop invents the transactions of a small shop.
type shop struct {
	*source

	orders, lines, payments, customers, events, sessions, heartbeat, employees *liveTable
	bulk                                                                       []*liveTable
}

func newShop(o Options, s *source) *shop {
	table := func(name string, columns ...format.Column) *liveTable {
		return &liveTable{Table: &Table{Name: name, Columns: columns}, lastID: 1000}
	}
	id := func(name string) format.Column { return Key(Integer(name, 0)) }
	w := &shop{
		source: s,

		orders:    table("SALES.ORDERS", id("ORDER_ID"), Integer("CUSTOMER_ID", 0), Date("ORDERED"), Varchar("STATUS", 12), Integer("TOTAL", 2), Varchar("NOTE", 200)),
		lines:     table("SALES.ORDER_LINES", id("ORDER_ID"), id("LINE"), Varchar("PRODUCT", 40), Number("QUANTITY"), Integer("PRICE", 2)),
		payments:  table("SALES.PAYMENTS", id("PAYMENT_ID"), Integer("ORDER_ID", 0), Integer("AMOUNT", 2), Char("CURRENCY", 3), Raw("RECEIPT", 16)),
		customers: table("SALES.CUSTOMERS", id("CUSTOMER_ID"), Varchar("NAME", 60), NVarchar("CITY", 80), Char("COUNTRY", 2)),
		events:    table("APP.EVENTS", id("EVENT_ID"), Date("SEEN"), Varchar("KIND", 12), Varchar("URL", 200)),
		sessions:  table("APP.SESSIONS", id("SESSION_ID"), Date("STARTED")),
		heartbeat: table("APP.HEARTBEAT", id("ID"), Date("BEAT")),
		employees: table("HR.EMPLOYEES", id("EMPLOYEE_ID"), Varchar("TITLE", 30), Integer("SALARY", 2), Integer("MANAGER_ID", 0)),
	}
	for i := range o.ExtraTables {
		t := table(fmt.Sprintf("BULK.T%05d", i+1), id("ID"), Date("LOADED"), Varchar("PAYLOAD", 200))
		if i%4 == 3 && o.Form.Compatibility >= 7 {
			t.Like = w.bulk[i-1].Table
		}
		w.bulk = append(w.bulk, t)
	}
	return w
}

func (w *shop) tables() []*Table {
	var tables []*Table
	for _, t := range append([]*liveTable{w.orders, w.lines, w.payments, w.customers, w.events, w.sessions, w.heartbeat, w.employees}, w.bulk...) {
		tables = append(tables, t.Table)
	}
	return tables
}

func (w *shop) act() {
	if len(w.bulk) > 0 && w.random.IntN(2) == 0 {
		t := w.bulk[int(float64(len(w.bulk))*w.random.Float64()*w.random.Float64())]
		for range 1 + w.random.IntN(6) {
			w.insert(t, Values(t.newID(), w.date(), w.url()))
		}
		return
	}
	switch n := w.random.IntN(100); {
	case n < 34:
		for range 1 + w.random.IntN(14) {
			w.insert(w.events, Values(w.events.newID(), w.date(), w.pick("view", "search", "click", "basket"), w.url()))
		}
	case n < 58:
		w.placeOrder()
	case n < 70:
		w.payOrder()
	case n < 73:
		w.cancelOrder()
	case n < 83:
		w.changeCustomer()
	case n < 88:
		for range 1 + w.random.IntN(3) {
			w.emit(Record{Type: trail.Delete, Table: w.sessions.Table, Before: Values(w.sessions.newID(), w.date())})
		}
	case n < 94:
		w.emit(Record{Type: trail.FieldComp, Table: w.heartbeat.Table, After: Values("1", w.date())})
	case n < 99:
		w.changeEmployee()
	case w.random.IntN(max(w.events.lastID/2000, 1)) == 0: // ever rarer, so large trails have few
		w.alterCustomers()
	}
}

func (w *shop) placeOrder() {
	id, note := w.orders.newID(), Null
	if w.random.IntN(4) == 0 {
		note = V(w.pick("leave at the door", "gift wrap, no invoice", "ring twice; don't knock"))
	}
	w.insert(w.orders, append(Values(id, w.number(1001, 400), w.date(), "NEW", w.money()), note))
	w.changes[0].UserTokens = []string{"TKN-HOST", w.pick("web1", "web2"), "TKN-USER", "SHOP"}
	for line := range 1 + w.random.IntN(5) {
		product := w.pick("Espresso machine", "Coffee grinder", "Milk jug, 600 ml", "Filter papers", "Descaler")
		w.insert(w.lines, Values(id, strconv.Itoa(line+1), product, w.number(1, 9), w.money()))
	}
}

func (w *shop) payOrder() {
	if len(w.orders.rows) == 0 {
		return
	}
	const id, status, total = 0, 3, 4
	order := w.update(w.orders, status, V(w.pick("PAID", "SHIPPED")))
	receipt := string([]byte{0xca, 0xfe, byte(w.random.IntN(256)), byte(w.random.IntN(256))})
	w.insert(w.payments, Values(w.payments.newID(), order[id].Text, order[total].Text, w.pick("EUR", "USD", "KRW"), receipt))
}

func (w *shop) cancelOrder() {
	if t := w.orders; len(t.rows) > 0 {
		i := w.random.IntN(len(t.rows))
		w.emit(Record{Type: trail.Delete, Table: t.Table, Before: t.rows[i]})
		t.rows = slices.Delete(t.rows, i, i+1)
	}
}

func (w *shop) changeCustomer() {
	const idColumn, cityColumn = 0, 2
	t, city := w.customers, w.pick("Seattle", "München", "서울", "東京", "São Paulo")
	switch n := w.random.IntN(4); {
	case n < 2 || len(t.rows) == 0:
		name := w.pick("Harbour Cafe", "Baker's Dozen", "Café Nord", "카페 한강", "Bean & Leaf")
		w.insert(t, Values(t.newID(), name, city, w.pick("US", "DE", "KR", "JP")))
	case n == 2:
		w.update(t, cityColumn, V(city))
	default:
		w.update(t, idColumn, V(t.newID()))
	}
}

func (w *shop) changeEmployee() {
	t := w.employees
	if len(t.rows) < 3 {
		w.insert(t, append(Values(t.newID(), w.pick("Roaster", "Buyer", "Driver"), w.money()), Null))
		return
	}
	// Whole images in two records, as with GETUPDATEBEFORES and NOCOMPRESSUPDATES.
	row := t.rows[w.random.IntN(len(t.rows))]
	w.emit(Record{Type: trail.Update, Table: t.Table, Before: slices.Clone(row)})
	const salary = 2
	row[salary] = V(w.money())
	w.emit(Record{Type: trail.Update, Table: t.Table, After: slices.Clone(row)})
}

func (w *shop) alterCustomers() {
	altered := &Table{Name: w.customers.Name, Columns: slices.Clone(w.customers.Columns)}
	length := altered.Columns[1].InternalLength + 1
	altered.Columns[1], w.customers.Table = Varchar("NAME", length), altered
	statement := fmt.Sprintf("ALTER TABLE SALES.CUSTOMERS MODIFY (NAME VARCHAR2(%d))", length)
	w.changes = append(w.changes, Record{Type: trail.DDL, Data: DDL("SALES", "CUSTOMERS", "ALTER", statement)})
}

func (w *shop) insert(t *liveTable, row Row) {
	w.emit(Record{Type: trail.Insert, Table: t.Table, After: row})
	if t == w.orders || t == w.customers || t == w.employees {
		t.rows = append(t.rows[max(len(t.rows)-liveRows, 0):], slices.Clone(row))
	}
}

// update sets one column of some row, in the way of the trail's release, and returns the row.
func (w *shop) update(t *liveTable, column int, value Value) Row {
	row := t.rows[w.random.IntN(len(t.rows))]
	before := slices.Clone(row)
	row[column] = value
	after := t.KeyOf(row)
	after[column] = value
	rec := Record{Type: trail.UnifiedUpdate, Table: t.Table, Before: before, After: after}
	switch key := t.Columns[column].Key; {
	case key && w.form.Metadata && w.random.IntN(2) == 0:
		rec.Type = trail.UnifiedPKUpdate
	case key:
		rec.Type, rec.Before = trail.PKUpdate, t.KeyOf(before)
	case !w.form.Metadata:
		w.emit(Record{Type: trail.FieldComp, Table: t.Table, Before: before})
		rec.Type, rec.Before = trail.FieldComp, nil
	}
	w.emit(rec)
	return row
}

func (w *shop) url() string {
	return "https://shop.example/" + w.pick("catalogue/machines", "catalogue/grinders", "offers/this-week") +
		"/item?id=" + w.number(100000, 900000) + "&campaign=" + w.pick("spring-sale", "newsletter", "none")
}
