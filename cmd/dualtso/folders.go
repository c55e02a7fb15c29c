package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dualtso/dualtso/parser"
)

// input is a file to analyse, or a folder that gave none and the reason.
type input struct {
	file string
	err  error
}

// inputs returns the arguments. In a suite, each folder gives way to the files under it.
func (s *session) inputs(arguments []string) []input {
	inputs := make([]input, 0, len(arguments))
	for _, argument := range arguments {
		info, err := os.Stat(argument)
		if err != nil || !info.IsDir() || !s.suite || argument == standardInput {
			inputs = append(inputs, input{file: argument})
			continue
		}
		before := len(inputs)
		if inputs = s.appendFolder(inputs, argument); len(inputs) == before {
			inputs = append(inputs, input{file: argument, err: errors.New("the folder holds no test")})
		}
	}
	return inputs
}

// appendFolder goes by name, and follows no link to a folder, which could lead in a circle.
func (s *session) appendFolder(inputs []input, folder string) []input {
	entries, err := os.ReadDir(folder)
	if err != nil {
		inputs = append(inputs, input{file: folder, err: unreadable(err)})
	}
	wanted, _ := s.formatOf(standardInput)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if format, known := parser.FormatOf(path); entry.IsDir() {
			inputs = s.appendFolder(inputs, path)
		} else if known && format == wanted && entry.Type()&^fs.ModeSymlink == 0 {
			inputs = append(inputs, input{file: path})
		}
	}
	return inputs
}
