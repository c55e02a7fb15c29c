package ast

import "fmt"

// Error is a mistake in an input file.
type Error struct {
	Source  *Source
	Pos     Pos // zero if the mistake has no single place
	Message string
	Hint    string // the likely fix; may be empty
}

// Error returns "file:line:column: message", or "file: message" without a position.
func (e *Error) Error() string {
	if e.Pos == 0 {
		return e.Source.Name + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.Source.Name, e.Source.Line(e.Pos), e.Source.Column(e.Pos), e.Message)
}

// Catch, when deferred, stores in *err an *Error that the function panicked with. The parser and
// the compiler unwind this way at the first mistake. Any other panic goes on.
func Catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case *Error:
		*err = caught
	default:
		panic(caught)
	}
}
