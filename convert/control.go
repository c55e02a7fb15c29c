package convert

import "github.com/dualtso/dualtso/ast"

// deepestLoop bounds the nesting that recovered loops add.
const deepestLoop = 16

// step is a statement other than a block, with the labels that share its control point.
type step struct {
	labels []*ast.Name
	stmt   ast.Stmt
}

// flatten appends the steps of stmt. A label on a block names the point of its first statement.
func flatten(steps []step, labels []*ast.Name, stmt ast.Stmt) []step {
	switch s := stmt.(type) {
	case *ast.Labeled:
		return flatten(steps, append(labels, s.Label), s.Stmt)
	case *ast.Block:
		for _, inner := range s.Stmts {
			steps, labels = flatten(steps, labels, inner), nil
		}
		return steps
	}
	return append(steps, step{labels, stmt})
}

// loop is the innermost loop of the text.
type loop struct {
	depth int
	// jumps has "continue" or "break" for the labels that those lead to.
	jumps map[string]string
}

// sequence writes the statements of a block.
func (c *converter) sequence(body ast.Stmt) {
	steps := flatten(nil, nil, body)
	labelled := map[string]int{}
	lastJump := make([]int, len(steps)) // the last step that jumps back to each one, or else 0
	for i, s := range steps {
		for _, label := range s.labels {
			labelled[label.Text] = i
		}
		if jump := jumpOf(s.stmt); jump != nil {
			if target, back := labelled[jump.Label.Text]; back {
				lastJump[target] = i
			}
		}
	}
	c.steps(steps, lastJump, 0, len(steps))
}

// jumpOf returns the goto of "goto L" or of "if c then goto L", and otherwise nil.
func jumpOf(stmt ast.Stmt) *ast.Goto {
	if s, ok := stmt.(*ast.If); ok && s.Else == nil {
		stmt = s.Then
	}
	jump, _ := stmt.(*ast.Goto)
	return jump
}

// steps writes steps[from:to], with all from a label to the last jump back to it as a loop. The label
// goes inside the loop, where it still shares its point with a "while" that it stands on.
func (c *converter) steps(steps []step, lastJump []int, from, to int) {
	for i := from; i < to; i++ {
		end := lastJump[i]
		if end <= i || end >= to || c.loop != nil && c.loop.depth >= deepestLoop {
			c.placeLabels(steps[i].labels)
			c.statement(steps[i].stmt)
			continue
		}
		jumps := map[string]string{}
		for _, label := range steps[i].labels {
			jumps[label.Text] = "continue"
		}
		if end+1 < len(steps) {
			for _, label := range steps[end+1].labels {
				jumps[label.Text] = "break"
			}
		}
		c.repeat("loop", jumps, func() {
			c.steps(steps, lastJump, i, end)
			c.endRound(steps[end])
		})
		i = end
	}
}

// endRound writes the jump that closes a loop.
func (c *converter) endRound(last step) {
	c.placeLabels(last.labels)
	walk(last.stmt, func(stmt ast.Stmt) { c.commentsAt(stmt.Extent().Start) })
	if s, ok := last.stmt.(*ast.If); ok {
		c.statementLine("if " + c.expression(negation(s.Cond)) + " { break }")
	}
}

func (c *converter) repeat(head string, jumps map[string]string, body func()) {
	outer := c.loop
	c.loop, c.known = &loop{jumps: jumps}, nil
	if outer != nil {
		c.loop.depth = outer.depth + 1
	}
	c.open(head)
	body()
	c.close()
	c.loop, c.known = outer, nil
}

func (c *converter) placeLabels(labels []*ast.Name) {
	for _, label := range labels {
		c.commentsAt(label.Start)
		c.labelLine(c.labels[label.Text])
		c.known = nil // a goto may arrive with any values
	}
}

func (c *converter) jump(s *ast.Goto) {
	if c.loop != nil && c.loop.jumps[s.Label.Text] != "" {
		c.statementLine(c.loop.jumps[s.Label.Text])
	} else {
		c.statementLine("goto " + c.labels[s.Label.Text])
	}
}

func (c *converter) while(s *ast.While) {
	head := "while " + c.expression(s.Cond)
	if head == "while true" {
		head = "loop"
	}
	c.repeat(head, nil, func() {
		c.learn(s.Cond, true)
		c.sequence(s.Body)
	})
	c.learn(s.Cond, false)
}

func (c *converter) ifStatement(s *ast.If) {
	start := c.open("if " + c.expression(s.Cond))
	onlyJumps := jumpOf(s) != nil
	for {
		before := c.known
		c.learn(s.Cond, true)
		c.sequence(s.Then)
		c.known = before
		c.learn(s.Cond, false)
		next, chained := s.Else.(*ast.If)
		if !chained {
			break
		}
		s = next
		c.commentsAt(s.Start)
		c.reopen("else if " + c.expression(s.Cond))
	}
	if s.Else != nil {
		c.reopen("else")
		c.sequence(s.Else)
	}
	c.close()
	c.joinIfShort(start, 1)
	if !onlyJumps {
		c.known = nil
	}
}

func (c *converter) either(branches []*ast.Block) {
	before, start := c.known, c.open("either")
	for i, branch := range branches {
		if i > 0 {
			c.reopen("or")
		}
		c.known, c.choosing = before, true
		c.sequence(branch)
	}
	c.close()
	c.joinIfShort(start, len(branches))
	c.known = nil
}
