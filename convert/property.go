package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
)

// Anonymous copies are interchangeable, so a tuple says only how many of them are at which label.
// Tuples that differ in nothing else become one property.

const (
	// mostTerms keeps a sum of counts within the limit on nesting.
	mostTerms    = 400
	termsPerLine = 4
)

// party is a group of anonymous copies, or one process that has data.
type party struct {
	group   *group
	process int // the first one
}

// demand asks that so many processes of a party are at a label.
type demand struct {
	party
	label  string
	copies int
}

func (c *converter) properties() {
	c.commentsAt(c.file.Forbidden.Start)
	parties, aliases := make([]party, 0, len(c.prog.Processes)), map[*group]map[string]string{}
	for _, g := range c.groups {
		for process := g.First; process < g.First+g.Count; process++ {
			if parties = append(parties, party{g, process}); g.Anonymous {
				parties[process].process = g.First
			}
		}
		aliases[g] = c.aliases(g)
	}
	var conditions []string
	var tuples [][]demand
	seen := map[string]bool{}
	for _, tuple := range c.file.Forbidden.Tuples {
		c.commentsAt(tuple.Start)
		demands := c.demands(tuple, parties, aliases)
		if condition := c.condition(demands); !seen[condition] {
			seen[condition], conditions, tuples = true, append(conditions, condition), append(tuples, demands)
		}
	}
	counts := c.exclusions(tuples)
	for i, demands := range tuples {
		condition := conditions[i]
		if label, _, _, ok := asPair(demands); ok {
			condition = cmp.Or(counts[label], condition)
		}
		if !seen["never "+condition] {
			seen["never "+condition] = true
			c.statementLine("never " + condition)
		}
	}
}

// aliases maps each label of g to the first one at the same point. Under their own names, one copy
// would count for two of them.
func (c *converter) aliases(g *group) map[string]string {
	first := map[string]string{}
	for _, node := range c.prog.Processes[g.First].Code.Nodes {
		for _, label := range node.Labels {
			first[label] = node.Labels[0]
		}
	}
	return first
}

func (c *converter) demands(tuple ast.Tuple, parties []party, aliases map[*group]map[string]string) []demand {
	var each, merged []demand
	for _, column := range tuple.Labels {
		p := parties[column.Column]
		each = append(each, demand{p, c.labels[aliases[p.group][column.Label.Text]], 1})
	}
	slices.SortFunc(each, func(a, b demand) int { return cmp.Or(a.process-b.process, strings.Compare(a.label, b.label)) })
	for i, d := range each {
		if i > 0 && d == each[i-1] {
			merged[len(merged)-1].copies++
		} else {
			merged = append(merged, d)
		}
	}
	return merged
}

func (c *converter) condition(demands []demand) string {
	terms := make([]string, len(demands))
	for i, d := range demands {
		if terms[i] = d.name() + "@" + d.label; d.copies > 1 {
			terms[i] = "count(" + terms[i] + ") > " + number(d.copies-1)
		}
	}
	return cmp.Or(strings.Join(terms, " && "), "true")
}

func (p party) name() string {
	if p.group.indexed() {
		return p.group.name + "[" + number(p.process) + "]"
	}
	return p.group.name
}

// asPair recognises the demand that two processes are at labels of one name.
func asPair(demands []demand) (label string, a, b party, ok bool) {
	switch {
	case len(demands) == 1 && demands[0].copies == 2:
	case len(demands) == 2 && demands[0].copies+demands[1].copies == 2 && demands[0].label == demands[1].label:
	default:
		return "", a, b, false
	}
	return demands[0].label, demands[0].party, demands[len(demands)-1].party, true
}

// exclusion gathers the pairs for one label.
type exclusion struct {
	// parties says of each one that occurs whether it is also paired with itself.
	parties map[party]bool
	pairs   int // of two different parties
}

// exclusions returns, for each label whose pairs are all the pairs of some parties, one count that
// says the same. The tuples are distinct.
func (c *converter) exclusions(tuples [][]demand) map[string]string {
	exclusions := map[string]exclusion{}
	for _, demands := range tuples {
		label, a, b, ok := asPair(demands)
		if !ok {
			continue
		}
		e := exclusions[label]
		if e.parties == nil {
			e.parties = map[party]bool{}
		}
		if a != b {
			e.pairs++
		}
		e.parties[a], e.parties[b] = e.parties[a] || a == b, e.parties[b] || a == b
		exclusions[label] = e
	}
	counts := map[string]string{}
	for label, e := range exclusions {
		if n := len(e.parties); e.pairs == n*(n-1)/2 {
			counts[label] = e.count(label)
		}
	}
	return counts
}

// count returns the condition that two of the processes are at the label, or nothing if the pairs
// themselves read better.
func (e exclusion) count(label string) string {
	parties := slices.SortedFunc(maps.Keys(e.parties), func(a, b party) int { return a.process - b.process })
	var terms []string
	for i := 0; i < len(parties); i++ {
		p := parties[i]
		name := p.name()
		switch last := i + p.group.Count - 1; {
		case p.group.template && !e.parties[p]:
			name += "[0]" // two of its copies may be there together
		case p.group.indexed() && last < len(parties) && parties[last].group == p.group:
			name, i = p.group.name, last
		}
		terms = append(terms, "count("+name+"@"+label+")")
	}
	onePair := len(terms) == 2 && len(parties) == 2 && !e.parties[parties[0]] && !e.parties[parties[1]]
	if onePair || len(terms) > mostTerms {
		return ""
	}
	var lines []string
	for chunk := range slices.Chunk(terms, termsPerLine) {
		lines = append(lines, strings.Join(chunk, " + "))
	}
	return strings.Join(lines, " +\n") + " > 1"
}
