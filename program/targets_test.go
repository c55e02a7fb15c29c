package program_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dualtso/dualtso/program"
)

// conditions writes random properties over the copies of W and the cell x.
type conditions struct {
	*rand.Rand
	copies int
	final  bool
	counts bool // names no single copy
}

func (c conditions) pick(options ...string) string { return options[c.IntN(len(options))] }

func (c conditions) condition(depth int) string {
	if depth > 0 && c.IntN(3) > 0 {
		return c.pick("(", "(", "!(") + c.condition(depth-1) + c.pick(" && ", " && ", " || ", " == ") + c.condition(depth-1) + ")"
	}
	if !c.counts && !c.final && c.IntN(2) == 0 {
		return fmt.Sprintf("W[%d]@%s", c.IntN(c.copies), c.pick("a", "b"))
	}
	return fmt.Sprintf("(%s %s %d)", c.number(1), c.pick(">", ">", ">=", "==", "!=", "<", "<="), c.IntN(4))
}

func (c conditions) number(depth int) string {
	switch n := c.IntN(8); {
	case n < 2 && depth > 0:
		return "(" + c.number(0) + c.pick(" + ", " - ", " * ") + c.number(0) + ")"
	case n == 2 && depth > 0:
		return "(" + c.number(0) + c.pick(" % 2", " / 2", " * -1") + ")"
	case n < 5 && c.final:
		return "x"
	case n < 6 && !c.counts:
		return fmt.Sprintf("W[%d].r", c.IntN(c.copies))
	case c.final:
		return "count(W.r == 1)"
	}
	return "count(" + c.pick("W@a", "W@a", "W@b", "!W@a", "W@a || W@b", "W@b && W.r == 1") + ")"
}

// point is a state for each process and a value of x, as indices into an Unfolding.
type point struct {
	states []int32
	value  int32
}

// points lists them all. Past the first three, neighbours of one role appear in one order only.
func points(u *program.Unfolding) []point {
	var all []point
	for value := range u.Values[0] {
		all = append(all, point{value: int32(value)})
	}
	roles := u.Machine.RoleOf
	for process, role := range roles {
		var longer []point
		for _, x := range all {
			first := int32(program.Beyond + 1)
			if process > 2 && roles[process-1] == role {
				first = x.states[process-1]
			}
			for state := first; int(state) < len(u.Graphs[role].States); state++ {
				longer = append(longer, point{append(slices.Clip(x.states), state), x.value})
			}
		}
		all = longer
	}
	return all
}

func broken(u *program.Unfolding, x point) bool {
	env := program.Env{Memory: []program.Value{u.Values[0][x.value]}}
	for process, state := range x.states {
		env.Locals = append(env.Locals, u.Machine.Automaton(process).Local(u.Graphs[u.Machine.RoleOf[process]].States[state]))
	}
	property, _ := u.Machine.Program.Broken(&env, true)
	return property != nil
}

// fits tries every way to meet the restrictions with different processes of the right roles.
func fits(roles []int, restrictions []program.Restriction, states []int32, taken uint) bool {
	if len(restrictions) == 0 {
		return true
	}
	for process, state := range states {
		if r := restrictions[0]; taken>>process&1 == 0 && roles[process] == roles[r.Of] && slices.Contains(r.Options, state) &&
			fits(roles, restrictions[1:], states, taken|1<<process) {
			return true
		}
	}
	return false
}

// This also tests Symmetric: a class that the property can tell apart would put good points in a target.
func TestTargetsAreTheBadConfigurations(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	mixed := 0
	const rounds = 400
	for round := range rounds {
		c := conditions{Rand: random, copies: 3, final: round%4 == 0, counts: round%3 == 0}
		if round%10 == 0 || round%10 == 3 {
			c.copies = 5 // enough for the targets to be listed in one order
		}
		keyword := "never "
		if c.final {
			keyword = "final "
		}
		text := fmt.Sprintf("shared x: 0..1\nprocess W[%d] { var r: 0..1; r = x; a: x = 1; b: fence }\n%s", c.copies, keyword+c.condition(2))
		p := build(t, text)
		u := newMachine(p, program.MachineOptions{Classes: p.Symmetric(math.MaxInt)}).Unfold()
		targets, seen := slices.Collect(u.Targets()), map[bool]bool{}
		for _, x := range points(u) {
			listed := slices.ContainsFunc(targets, func(target program.Target) bool {
				return (len(target.Memory) == 0 || slices.Contains(target.Memory[0].Options, x.value)) && fits(u.Machine.RoleOf, target.States, x.states, 0)
			})
			if seen[listed] = true; listed != broken(u, x) {
				t.Fatalf("%+v is in a target: %v, but the property says otherwise in\n%s", x, listed, text)
			}
		}
		mixed += len(seen) - 1
	}
	if mixed < rounds/2 {
		t.Errorf("only %d properties have both good and bad configurations", mixed)
	}
}
