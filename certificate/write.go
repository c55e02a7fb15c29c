package certificate

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/bits-and-blooms/bitset"
)

const (
	// heading opens every certificate. The version of the format follows it.
	heading = "dualtso certificate"
	version = "1"
	// maxSize is the length of the longest text that is written or read.
	maxSize = 1 << 30
)

// Text returns c in the format that Read reads. It fails only if that would exceed maxSize.
func (c *Certificate) Text() ([]byte, error) {
	s := newSpelling(c)
	processes := "fixed"
	if c.Param {
		processes = "any"
	}
	text := fmt.Appendf(nil, "%s %s\nmodel %s\nprocesses %s\nproof %s\nwidth %d\n\n", heading, version, c.Model, processes, c.Kind, c.Width)
	for i, cell := range c.Cells {
		text = append(appendNumbers(append(text, "cell "+s.cells[i]...), cell.Values), '\n')
	}
	for i, role := range c.Roles {
		text = append(appendNumbers(append(text, "\nrole "+s.roles[i]...), role.Processes), '\n')
		for k, state := range role.States {
			if text = appendNumbers(fmt.Appendf(text, "state %d: %d", FirstState+k, state.Node), state.Regs); state.Note != "" {
				text = append(text, "  # "+keepOnly(state.Note, unicode.IsPrint)...)
			}
			text = append(text, '\n')
		}
	}
	text = append(text, '\n')
	for _, constraint := range c.Constraints {
		text = append(text, "constraint "+s.constraint(constraint)+"\n"...)
	}
	if text = append(s.appendForward(text), "end\n"...); len(text) > maxSize {
		return nil, fmt.Errorf("the certificate would be larger than %d bytes", maxSize)
	}
	return text, nil
}

func appendNumbers[N int | int64](text []byte, numbers []N) []byte {
	for _, n := range numbers {
		text = strconv.AppendInt(append(text, ' '), int64(n), 10)
	}
	return text
}

// spelling gives each cell and each role a name of its own that the format can hold.
type spelling struct {
	*Certificate
	cells, roles []string
}

func newSpelling(c *Certificate) spelling {
	s, taken := spelling{Certificate: c}, map[string]bool{"": true}
	unique := func(name string) string {
		name = keepOnly(name, func(r rune) bool {
			return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("[].$~-", r)
		})
		for taken[name] {
			name += "~" + strconv.Itoa(len(taken))
		}
		taken[name] = true
		return name
	}
	for _, cell := range c.Cells {
		s.cells = append(s.cells, unique(cell.Name))
	}
	for _, role := range c.Roles {
		s.roles = append(s.roles, unique(role.Name))
	}
	return s
}

func keepOnly(text string, allowed func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if allowed(r) {
			return r
		}
		return '_'
	}, text)
}

func (s spelling) constraint(c Constraint) string {
	var words []string
	for _, part := range c.Processes {
		words = append(words, s.roles[part.Role]+"@"+spellStates(part.States))
		for _, read := range part.Reads {
			words = append(words, "<"+strings.Join(s.view(read), "&")+">")
		}
	}
	return strings.Join(append(words, s.view(c.Memory)...), " ")
}

func (s spelling) view(v View) (words []string) {
	for _, allowed := range v {
		var values []string
		for i := range allowed.Values.EachSet() {
			values = append(values, strconv.FormatInt(s.Cells[allowed.Cell].Values[i], 10))
		}
		words = append(words, s.cells[allowed.Cell]+"="+strings.Join(values, ","))
	}
	return words
}

var unlistedStates = [FirstState]string{failed: "failed", beyond: "beyond"}

func spellStates(states *bitset.BitSet) string {
	var items []string
	for low, more := states.NextSet(0); more; {
		high := low
		for int(low) >= FirstState && states.Test(high+1) {
			high++
		}
		switch {
		case int(low) < FirstState:
			items = append(items, unlistedStates[low])
		case low == high:
			items = append(items, strconv.Itoa(int(low)))
		default:
			items = append(items, strconv.Itoa(int(low))+"-"+strconv.Itoa(int(high)))
		}
		low, more = states.NextSet(high + 1)
	}
	return strings.Join(items, ",")
}

func (s spelling) appendForward(text []byte) []byte {
	for i, buffer := range s.Buffers {
		text = fmt.Appendf(text, "buffer %d:", i)
		for _, store := range buffer {
			if store.Cell == Barrier {
				text = append(text, " barrier"...)
			} else {
				text = fmt.Appendf(text, " %s=%d", s.cells[store.Cell], store.Value)
			}
		}
		text = append(text, '\n')
	}
	for i, memory := range s.Memories {
		text = fmt.Appendf(text, "memory %d:", i)
		for _, content := range memory {
			if content.Unseen {
				text = append(text, " ?"...)
			} else {
				text = strconv.AppendInt(append(text, ' '), content.Value, 10)
			}
		}
		text = append(text, '\n')
	}
	for _, c := range s.Configurations {
		text = strconv.AppendInt(append(text, "config "...), int64(c.Memory), 10)
		for _, t := range c.Threads {
			text = strconv.AppendInt(append(text, ' '), int64(t.State), 10)
			text = strconv.AppendInt(append(text, '/'), int64(t.Buffer), 10)
		}
		text = append(text, '\n')
	}
	return text
}
