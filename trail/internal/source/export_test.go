package source

import "os"

const MaxInMemory = maxInMemory

func PoolWithLimit(bytes int64) *Pool { return &Pool{limit: bytes} }

func PoolThatCannotMap() *Pool { return &Pool{refusesToMap: true} }

// Copies returns how many copies are on disk or in the making.
func (p *Pool) Copies() (n int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, s := range p.copies {
		if !s.copy.finished || s.file != nil {
			n++
		}
	}
	return n
}

// OwnFile is nil once a later state of the file has taken the copy over.
func (s *Source) OwnFile() *os.File { return s.file }
