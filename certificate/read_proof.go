package certificate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"
)

// maxSetBits bounds the memory of all sets together, since a short range can name many states.
const maxSetBits = 8 * maxSize

func (r *reader) newSet(size int) *bitset.BitSet {
	r.meter.Spend(size / 64)
	if r.setBits += int64(size); r.setBits > maxSetBits {
		r.fail("the sets would take more than %d bytes", maxSetBits/8)
	}
	return bitset.New(uint(size))
}

func (r *reader) readConstraints() {
	for words := range r.each("constraint") {
		var c Constraint
		var memory []string
		for _, word := range words {
			if name, states, isProcess := strings.Cut(word, "@"); isProcess {
				role := r.lookUp(r.roles, "role", name)
				c.Processes = append(c.Processes, Process{Role: role, States: r.states(role, states)})
			} else if read, isRead := strings.CutPrefix(word, "<"); !isRead {
				memory = append(memory, word)
			} else if read, closed := strings.CutSuffix(read, ">"); closed && len(c.Processes) > 0 {
				part := &c.Processes[len(c.Processes)-1]
				part.Reads = append(part.Reads, r.view(items(read, "&")))
			} else {
				r.fail("a read has the form <x=1> and follows its process")
			}
		}
		c.Memory = r.view(memory)
		r.Constraints = append(r.Constraints, c)
	}
}

func items(list, separator string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, separator)
}

func (r *reader) state(role int, word string) int {
	return r.index(word, "state", FirstState, FirstState+len(r.Roles[role].States))
}

func (r *reader) states(role int, list string) *bitset.BitSet {
	set := r.newSet(FirstState + len(r.Roles[role].States))
	next := 0 // rising order bounds the work by the size of the set
	for _, item := range items(list, ",") {
		low := slices.Index(unlistedStates[:], item)
		high := low
		if from, to, isRange := strings.Cut(item, "-"); isRange {
			low, high = r.state(role, from), r.state(role, to)
		} else if low < 0 {
			low, high = r.state(role, item), r.state(role, item)
		}
		if low < next || high < low {
			r.fail("the states are not in rising order")
		}
		next = high + 1
		set.FlipRange(uint(low), uint(next))
	}
	return set
}

// assignment splits "cell=text".
func (r *reader) assignment(word string) (cell int, text string) {
	name, text, found := strings.Cut(word, "=")
	if !found {
		r.fail("expected '=' in '%.40s'", word)
	}
	return r.lookUp(r.cells, "cell", name), text
}

func (r *reader) view(words []string) (v View) {
	for _, word := range words {
		cell, list := r.assignment(word)
		set := r.newSet(len(r.Cells[cell].Values))
		for _, value := range r.valueList(items(list, ",")) {
			position, listed := r.values[cell][value]
			if !listed {
				r.fail("%d is not among the values of %.40s", value, r.Cells[cell].Name)
			}
			set.Set(uint(position))
		}
		v = append(v, Allowed{cell, set})
	}
	slices.SortFunc(v, func(a, b Allowed) int { return cmp.Compare(a.Cell, b.Cell) })
	for i := 1; i < len(v); i++ {
		if v[i].Cell == v[i-1].Cell {
			r.fail("%.40s is confined twice", r.Cells[v[i].Cell].Name)
		}
	}
	return v
}

func (r *reader) readConfigurations() {
	for words := range r.each("buffer") {
		var buffer []Store
		for _, word := range r.numbered(words, len(r.Buffers)) {
			store := Store{Cell: Barrier}
			if word != "barrier" {
				cell, text := r.assignment(word)
				store = Store{cell, r.value(text)}
			}
			buffer = append(buffer, store)
		}
		r.Buffers = append(r.Buffers, buffer)
	}
	for words := range r.each("memory") {
		words = r.numbered(words, len(r.Memories))
		r.expectCount(words, len(r.Cells), len(r.Cells))
		memory := make([]Content, len(words))
		for cell, word := range words {
			if memory[cell].Unseen = word == "?"; word != "?" {
				memory[cell].Value = r.value(word)
			}
		}
		r.Memories = append(r.Memories, memory)
	}
	for words := range r.each("config") {
		r.expectCount(words, 1+len(r.roleOf), 1+len(r.roleOf))
		c := Configuration{make([]Thread, len(r.roleOf)), int32(r.index(words[0], "memory", 0, len(r.Memories)))}
		for process, word := range words[1:] {
			state, buffer, _ := strings.Cut(word, "/")
			c.Threads[process] = Thread{int32(r.state(r.roleOf[process], state)), int32(r.index(buffer, "buffer", 0, len(r.Buffers)))}
		}
		r.Configurations = append(r.Configurations, c)
	}
}
