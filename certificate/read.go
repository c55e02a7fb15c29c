package certificate

import (
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// Read reads the text of a certificate. If that is not well formed, the error is a *Rejection. Any
// other error comes from in, or is the cause of ctx.
func Read(ctx context.Context, in io.Reader) (c *Certificate, err error) {
	defer meter.Recover(&err)
	var data strings.Builder
	if _, err := io.Copy(&data, io.LimitReader(decoded(in), maxSize+1)); err != nil {
		return nil, err
	}
	r := &reader{Certificate: new(Certificate), meter: meter.New(ctx), rest: ast.Lined(data.String()),
		cells: map[string]int{}, roles: map[string]int{}, roleOf: map[int]int{}}
	r.confirmWhole()
	r.readHeader()
	r.readUniverse()
	if r.Kind == Backward {
		r.readConstraints()
	} else {
		r.readConfigurations()
	}
	if r.expect("end", 0); r.words != nil {
		r.fail("text follows the end")
	}
	return r.Certificate, nil
}

// Begins reports whether in starts as a certificate does.
func Begins(in io.Reader) bool {
	start := make([]byte, len(heading))
	_, err := io.ReadFull(decoded(in), start)
	return err == nil && string(start) == heading
}

func decoded(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(encoding.Nop.NewDecoder()))
}

type reader struct {
	*Certificate
	meter *meter.Meter
	rest  string
	words []string // of the next line that has any, or nil at the end of the text
	ahead int      // the number of that line
	line  int      // the number of the line that is being read

	cells, roles map[string]int
	roleOf       map[int]int // by process
	values       []map[program.Value]int32
	setBits      int64
}

func (r *reader) fail(format string, args ...any) {
	reject("line %d of the certificate: %s", r.line, fmt.Sprintf(format, args...))
}

// confirmWhole comes first, so that a cut is not mistaken for whatever it makes of the last line.
func (r *reader) confirmWhole() {
	if !strings.HasPrefix(r.rest, heading) && !strings.HasPrefix(heading, r.rest) {
		reject("this is no certificate: it does not start with '%s'", heading)
	}
	if len(r.rest) > maxSize {
		reject("the certificate is larger than %d bytes", maxSize)
	}
	line, _, _ := strings.Cut(r.rest, "\n")
	if words := strings.Fields(line); len(words) > 2 && words[2] != version {
		reject("the certificate has version %.20s of the format, and this release reads version %s", words[2], version)
	}
	if !strings.Contains(r.rest, "\nend") {
		reject("the certificate is cut short: it has no 'end' line")
	}
	r.advance()
}

func (r *reader) advance() {
	for r.words = nil; len(r.words) == 0; r.ahead++ {
		if r.rest == "" {
			r.words = nil
			return
		}
		var line string
		line, r.rest, _ = strings.Cut(r.rest, "\n")
		r.meter.Spend(1 + len(line))
		line, _, _ = strings.Cut(line, "#")
		r.words = strings.Fields(line)
	}
}

// take moves past the next line if it starts with the keyword, and returns its other words.
func (r *reader) take(keyword string) (words []string, found bool) {
	if r.line = r.ahead; r.words == nil || r.words[0] != keyword {
		return nil, false
	}
	words = r.words[1:]
	r.advance()
	return words, true
}

// each yields the lines that start with the keyword, as long as they follow each other.
func (r *reader) each(keyword string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for words, found := r.take(keyword); found && yield(words); {
			words, found = r.take(keyword)
		}
	}
}

func (r *reader) expect(keyword string, count int) []string {
	words, found := r.take(keyword)
	if !found {
		r.fail("expected '%s'", keyword)
	}
	r.expectCount(words, count, count)
	return words
}

func (r *reader) expectCount(words []string, least, most int) {
	if len(words) < least {
		r.fail("the line is too short")
	} else if len(words) > most {
		r.fail("the line is too long")
	}
}

// numbered confirms that the words start with "number:", and returns the others.
func (r *reader) numbered(words []string, number int) []string {
	if want := strconv.Itoa(number) + ":"; len(words) == 0 || words[0] != want {
		r.fail("expected the number '%s'", want)
	}
	return words[1:]
}

func (r *reader) oneOf(keyword string, options ...string) int {
	i := slices.Index(options, r.expect(keyword, 1)[0])
	if i < 0 {
		r.fail("expected one of %s", strings.Join(options, ", "))
	}
	return i
}

func (r *reader) value(word string) program.Value {
	v, err := strconv.ParseInt(word, 10, 64)
	if err != nil {
		r.fail("expected a number, not '%.20s'", word)
	}
	return v
}

func (r *reader) valueList(words []string) (values []program.Value) {
	for _, word := range words {
		values = append(values, r.value(word))
	}
	return values
}

// index reads a number from low up to, but not including, end.
func (r *reader) index(word, what string, low, end int) int {
	v := r.value(word)
	if v < int64(low) || v >= int64(end) {
		r.fail("there is no %s %d", what, v)
	}
	return int(v)
}

func (r *reader) define(names map[string]int, words []string) string {
	r.expectCount(words, 1, math.MaxInt)
	if _, taken := names[words[0]]; taken {
		r.fail("the name '%.40s' is taken", words[0])
	}
	names[words[0]] = len(names)
	return words[0]
}

func (r *reader) lookUp(names map[string]int, what, name string) int {
	i, found := names[name]
	if !found {
		r.fail("there is no %s '%.40s'", what, name)
	}
	return i
}

func (r *reader) readHeader() {
	if r.expect("dualtso", 2)[0] != "certificate" {
		r.fail("expected '%s'", heading)
	}
	models := []program.Model{program.SC, program.TSO, program.PSO}
	r.Model = models[r.oneOf("model", "sc", "tso", "pso")]
	r.Param = r.oneOf("processes", "fixed", "any") == 1
	r.Kind = Kind(r.oneOf("proof", Backward.String(), Forward.String()))
	r.Width = r.index(r.expect("width", 1)[0], "width", 1, math.MaxInt32)
}

func (r *reader) readUniverse() {
	for words := range r.each("cell") {
		name := r.define(r.cells, words)
		r.Cells = append(r.Cells, Cell{name, r.valueList(words[1:])})
		if len(slices.Compact(slices.Sorted(slices.Values(r.Cells[len(r.Cells)-1].Values)))) != len(words[1:]) {
			r.fail("a value is listed twice")
		}
	}
	r.values = valueIndex(r.Cells)
	for words := range r.each("role") {
		r.expectCount(words, 2, math.MaxInt)
		role := Role{Name: r.define(r.roles, words)}
		for _, word := range words[1:] {
			process := r.index(word, "process", 0, math.MaxInt32)
			if _, twice := r.roleOf[process]; twice {
				r.fail("process %d has a role already", process)
			}
			role.Processes, r.roleOf[process] = append(role.Processes, process), len(r.Roles)
		}
		for words := range r.each("state") {
			words = r.numbered(words, FirstState+len(role.States))
			r.expectCount(words, 1, math.MaxInt)
			local := program.Local{Node: r.index(words[0], "node", 0, math.MaxInt32), Regs: r.valueList(words[1:])}
			role.States = append(role.States, State{Local: local})
		}
		r.Roles = append(r.Roles, role)
	}
	for process := range len(r.roleOf) {
		if _, found := r.roleOf[process]; !found {
			r.fail("process %d has no role", process)
		}
	}
}
