package litmus

import (
	"encoding/binary"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// stateSet collects the answers to a Question.
type stateSet struct {
	question *program.Question
	shown    []*program.Expr
	states   []State
	index    map[string]struct{}
	key      []byte
	spare    []program.Value // from which the values of the next states are cut
}

func newStateSet(q *program.Question) *stateSet {
	const usual = 16
	s := &stateSet{
		question: q,
		shown:    make([]*program.Expr, 0, len(q.Shown)),
		states:   make([]State, 0, usual),
		index:    make(map[string]struct{}, usual),
	}
	for _, observed := range q.Shown {
		s.shown = append(s.shown, observed.Values...)
	}
	return s
}

// add records the final state in env, unless the filter refuses it.
func (s *stateSet) add(env *program.Env) {
	if filter := s.question.Filter; filter != nil && !holds(env, filter) {
		return
	}
	if len(s.spare) < len(s.shown) {
		s.spare = make([]program.Value, len(s.shown)*min(8+len(s.states), 1<<10))
	}
	values := s.spare[:len(s.shown):len(s.shown)]
	for i, e := range s.shown {
		values[i], _ = env.Eval(e)
	}
	if !s.has(values) {
		s.index[string(s.key)], s.spare = struct{}{}, s.spare[len(values):]
		s.states = append(s.states, State{Values: values, Meets: holds(env, s.question.Condition)})
	}
}

// holds takes a condition that divides by zero to be false, as verify does with a final property.
func holds(env *program.Env, condition *program.Expr) bool {
	v, status := env.Eval(condition)
	if status == program.Overflow {
		meter.Stop(program.ErrOverflow)
	}
	return status == program.OK && v != 0
}

// has leaves the key of the values in s.key.
func (s *stateSet) has(values []program.Value) bool {
	s.key = s.key[:0]
	for _, v := range values {
		s.key = binary.AppendVarint(s.key, v)
	}
	_, ok := s.index[string(s.key)]
	return ok
}

func (s *stateSet) sorted() []State {
	slices.SortFunc(s.states, func(a, b State) int { return slices.Compare(a.Values, b.Values) })
	return s.states
}

// missing returns a condition that holds of the final states that the set should have and does not.
func (s *stateSet) missing() *program.Expr {
	missing := &program.Expr{Op: program.And}
	if s.question.Filter != nil {
		missing.Args = append(missing.Args, s.question.Filter)
	}
	for _, state := range s.states {
		differs := &program.Expr{Op: program.Or}
		for i, v := range state.Values {
			differs.Args = append(differs.Args, &program.Expr{Op: program.Ne, Args: []*program.Expr{s.shown[i], {Op: program.Const, Value: v}}})
		}
		missing.Args = append(missing.Args, differs)
	}
	return missing
}
