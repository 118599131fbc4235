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
	sum, weight uint64 // the polynomial's value, and digestBase to the power of changes
	changes     int64
}

// digestBase is the base of the polynomial whose coefficients are the changes' hashes. Any large odd number would do.
const digestBase = 0x9e3779b97f4a7c15

func (d digest) followedBy(next digest) digest {
	return digest{d.sum*next.weight + next.sum, d.weight * next.weight, d.changes + next.changes}
}

// hasher makes digests on one goroutine.
type hasher struct {
	// byValue is set once the trails have proved to store equal changes in other bytes.
	byValue *atomic.Bool
	test    trail.Test
	decoder *row.Decoder
	names   trail.TableCache[uint64]
	change  row.Change
	buffer  []byte
}

func (h *hasher) digestChunk(c *trail.Chunk, parts *digested) error {
	parts.entries.Fill(c)
	parts.digests = parts.digests[:0]
	for i := range c.Parts {
		d, err := h.digest(&c.Parts[i])
		if err != nil {
			parts.entries = parts.entries[:i]
			return err
		}
		parts.digests = append(parts.digests, d)
	}
	return nil
}

func (h *hasher) digest(part *trail.Part) (d digest, err error) {
	d.weight = 1
	byValue := h.byValue.Load()
	for i := range part.Records {
		rec := &part.Records[i]
		if !rec.StartsChange() {
			continue
		}
		taken := rec.Selected()
		if rec.Outside() { // a transaction is compared whole, and the scan has not tested this part
			if taken, _, err = h.test(rec); err != nil {
				return d, err
			}
		}
		if !taken {
			continue
		}
		change := rec.Change()
		sum := h.hashName(rec)
		switch {
		case byValue:
			sum += h.hashValues(change)
		case change.Second != nil:
			sum += hashStored(rec) + digestBase*hashStored(change.Second)
		default:
			sum += hashStored(rec)
		}
		mixed := sum ^ sum>>31 // so that the digest is not linear in the hashes of name and data
		d = d.followedBy(digest{sum: mixed, weight: digestBase, changes: 1})
	}
	return d, nil
}

func (h *hasher) hashName(rec *trail.Record) uint64 {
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

// hashStored hashes a record's data as it is stored, with its type, byte order and image.
func hashStored(rec *trail.Record) uint64 {
	form := uint64(rec.Type)<<2 | uint64(rec.Order())<<1
	if rec.IsBefore() {
		form |= 1
	}
	return maphash.Bytes(seed, rec.Data()) + form*digestBase
}

func (h *hasher) hashValues(change trail.Change) uint64 {
	c := &h.change
	h.decoder.Decode(change, c)
	if c.Before == nil && c.After == nil {
		return hashStored(change.Record) + digestBase*hashStored(change.Last())
	}
	b := append(h.buffer[:0], operation(c)...)
	for _, image := range [...]row.Row{c.Before, c.After} {
		b = binary.LittleEndian.AppendUint32(b, uint32(len(image)))
		for i := range image {
			cell := &image[i]
			b = binary.LittleEndian.AppendUint64(b, uint64(cell.Index)<<40|uint64(cell.Kind)<<32|uint64(len(cell.Bytes)))
			b = append(b, cell.Bytes...)
		}
	}
	h.buffer = b
	return maphash.Bytes(seed, b)
}
