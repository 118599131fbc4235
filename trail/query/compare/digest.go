package compare

import (
	"encoding/binary"
	"hash/maphash"
	"sync/atomic"

	"logdump/trail"
	"logdump/trail/row"
)

var seed = maphash.MakeSeed()

// digest sums up the selected changes of a transaction, however it is cut into
// parts. Equal digests mean equal changes; others are read again to be sure.
type digest struct {
	sum, weight uint64
	changes     int64
}

const digestBase = 0x9e3779b97f4a7c15

func (d digest) followedBy(next digest) digest {
	return digest{d.sum*next.weight + next.sum, d.weight * next.weight, d.changes + next.changes}
}

// hasher makes digests on one goroutine.
type hasher struct {
	// byValue is set once the trails have proved to store equal changes in other bytes.
	byValue *atomic.Bool
	decoder *row.Decoder
	names   trail.TableCache[uint64]
	change  row.Change
	buffer  []byte
}

func (h *hasher) digest(part *trail.Part, selector trail.Selector) (digest, error) {
	d, byValue := digest{weight: 1}, h.byValue.Load()
	for i := range part.Records {
		rec := &part.Records[i]
		if taken, err := selects(selector, rec); err != nil {
			return d, err
		} else if !taken {
			continue
		}
		change, sum := rec.Change(), h.name(rec)
		if byValue {
			sum += h.values(change)
		} else if sum += bytesOf(rec); change.Second != nil {
			sum += digestBase * bytesOf(change.Second)
		}
		d = d.followedBy(digest{sum ^ sum>>31, digestBase, 1})
	}
	return d, nil
}

func (h *hasher) name(rec *trail.Record) uint64 {
	if rec.Table == nil {
		if rec.LostName() {
			return uint64(rec.RBA) // equal to nothing, or the digest would vouch for a name that is not known
		}
		return 0
	}
	sum, known := h.names.Get(rec.Table)
	if !known {
		sum = maphash.String(seed, rec.Table.Name)
		h.names.Put(rec.Table, sum)
	}
	return sum
}

func bytesOf(rec *trail.Record) uint64 {
	form := uint64(rec.Type)<<2 | uint64(rec.Order())<<1
	if rec.IsBefore() {
		form |= 1
	}
	return maphash.Bytes(seed, rec.Data()) + form*digestBase
}

func (h *hasher) values(change trail.Change) uint64 {
	c := &h.change
	h.decoder.Decode(change, c)
	if c.Before == nil && c.After == nil {
		return bytesOf(change.Record) + digestBase*bytesOf(change.Last())
	}
	b := append(h.buffer[:0], operation(c)...)
	for _, image := range [...]row.Row{c.Before, c.After} {
		b = binary.LittleEndian.AppendUint32(b, uint32(len(image)))
		for i := range image {
			cell := &image[i]
			b = append(binary.LittleEndian.AppendUint64(b, uint64(cell.Index)<<40|uint64(cell.Kind)<<32|uint64(len(cell.Bytes))), cell.Bytes...)
		}
	}
	h.buffer = b
	return maphash.Bytes(seed, b)
}
