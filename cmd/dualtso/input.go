package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

const standardInput = "-"

// load reads and compiles a file. If ctx ends first, as it may while a pipe stays silent, the error
// is its cause.
func (s *session) load(ctx context.Context, file string) (*program.Program, error) {
	type loaded struct {
		prog *program.Program
		err  error
	}
	done := make(chan loaded, 1)
	go func() {
		var l loaded
		var tree *ast.File
		if tree, l.err = s.parse(file); l.err == nil {
			l.prog, l.err = compile.Compile(tree, compile.Options{Defines: s.defines, FinalStates: s.suite})
		}
		done <- l
	}()
	select {
	case l := <-done:
		return l.prog, l.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (s *session) parse(file string) (*ast.File, error) {
	data, err := read(file)
	if err != nil {
		return nil, unreadable(err)
	}
	format, known := s.formatOf(file)
	if !known {
		return nil, fmt.Errorf("the extension names no format; give one with --format %s", s.format.Type())
	}
	return parser.Parse(file, data, format)
}

func unreadable(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // the report already names the file
	}
	return fmt.Errorf("cannot read it: %w", err)
}

func (s *session) formatOf(file string) (format parser.Format, known bool) {
	switch {
	case s.format.name != "":
		return s.format.format, true
	case file == standardInput && s.suite:
		return parser.Litmus, true
	case file == standardInput:
		return parser.TSO, true
	}
	return parser.FormatOf(file)
}

// read stops one byte past the parser's limit, which is enough for the parser to refuse the file.
func read(file string) ([]byte, error) {
	in := os.Stdin
	if file != standardInput {
		var err error
		if in, err = os.Open(file); err != nil {
			return nil, err
		}
		defer in.Close()
	}
	return io.ReadAll(io.LimitReader(in, parser.MaxFileSize+1))
}
