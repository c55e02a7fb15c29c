package format

import "strings"

// gap is what stands between neighbours on one line.
type gap uint8

const (
	blank gap = iota
	nothing
	semicolon
)

func (g gap) text() string { return [...]string{blank: " ", nothing: "", semicolon: "; "}[g] }

func setGaps(pieces []piece) {
	var earlier, previous piece // the last two tokens
	for i := range pieces {
		p := &pieces[i]
		if p.Comment {
			continue
		}
		switch {
		case p.StartsStatement && previous.Text != "{":
			p.gap = semicolon
		case i == 0 || pieces[i-1].Comment:
		case touches(earlier, previous, *p):
			p.gap = nothing
		}
		earlier, previous = previous, *p
	}
}

// touches reports whether right follows left without a blank.
func touches(earlier, left, right piece) bool {
	switch left.Text {
	case "(", "[", "!", ".", "..", "@":
		return true
	case "{":
		return right.Text == "}"
	case "-":
		if right.Text == "-" {
			return false // they would merge into "--"
		}
		if !endsOperand(earlier) {
			return true
		}
	}
	switch right.Text {
	case ")", "]", ",", ":", "..", "++", "--":
		return true
	case "(", "[", ".", "@":
		if endsOperand(left) || left.Text == "fence" || left.Text == "sfence" {
			return true
		}
	}
	return left.InRange && right.InRange && (isArithmetic(left) || isArithmetic(right) && endsOperand(left))
}

func endsOperand(p piece) bool {
	return p.Operand || p.Text == ")" || p.Text == "]" || p.Text == "true" || p.Text == "false" || p.Text == "any"
}

func isArithmetic(p piece) bool { return len(p.Text) == 1 && strings.Contains("+-*/%&|^", p.Text) }
