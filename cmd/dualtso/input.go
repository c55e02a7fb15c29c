package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/bytesize"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

const (
	standardInput = "-"
	smallTest     = 16 << 10 // bytes
)

// load reads and compiles a file.
func (s *session) load(ctx context.Context, file string) (*program.Program, error) {
	work := func() (*program.Program, error) {
		in, err := s.parse(file)
		if err != nil {
			return nil, err
		}
		return compile.Compile(in.tree, compile.Options{Defines: s.defines, FinalStates: s.suite, AllowNoProperty: s.needsNoProperty})
	}
	// A small litmus test compiles in less time than it takes to hand it to another thread.
	if format, _ := s.formatOf(file); format == parser.Litmus && file != standardInput {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() <= smallTest {
			return work()
		}
	}
	return abandonable(ctx, s.maxMemory, work)
}

// abandonable puts work under the limits although it does not look at them. If ctx ends first, as it
// may while a pipe stays silent, the error is its cause; if memory runs out, it is meter.ErrMemory.
func abandonable[T any](ctx context.Context, maxMemory bytesize.Size, work func() (T, error)) (none T, _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer meter.Watch(uint64(maxMemory), cancel, nil)()
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// parsedFile is a file as it is stored and as it reads.
type parsedFile struct {
	data []byte
	tree *ast.File
}

func (s *session) parse(file string) (parsedFile, error) {
	data, err := read(file)
	if err != nil {
		return parsedFile{}, unreadable(err)
	}
	format, known := s.formatOf(file)
	if !known {
		return parsedFile{}, fmt.Errorf("the extension names no format; give one with --format %s", s.format.Type())
	}
	tree, err := parser.Parse(file, data, format)
	return parsedFile{data, tree}, err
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
	case file == standardInput:
		return s.piped, true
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
	data := bytes.NewBuffer(make([]byte, 0, 3*bytes.MinRead)) // most litmus tests then take one read
	_, err := data.ReadFrom(io.LimitReader(in, parser.MaxFileSize+1))
	return data.Bytes(), err
}
