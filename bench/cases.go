package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// testCase is one program.
type testCase struct {
	file     string   // within the folder, with forward slashes
	expected []string // any of them is right; none if the table does not list the file
}

// selection says which programs to run.
type selection struct {
	folder, table    string
	include, exclude string
}

// cases returns the programs in the folder and those in the table, so that a listed file that has
// gone missing is a failure.
func (s selection) cases(defaultTable string, extensions []string) ([]testCase, error) {
	include, includeErr := regexp.Compile(s.include)
	exclude, excludeErr := regexp.Compile(s.exclude)
	if err := errors.Join(includeErr, excludeErr); err != nil {
		return nil, err
	}
	table := s.table
	if table == "" {
		table = filepath.Join(s.folder, defaultTable)
	}
	expected, err := readTable(table)
	if s.table == "" && errors.Is(err, fs.ErrNotExist) {
		expected, err = map[string][]string{}, nil
	}
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(s.folder), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(path.Ext(file))) && expected[file] == nil {
			expected[file] = nil
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.folder, err)
	}
	var cases []testCase
	for _, file := range slices.Sorted(maps.Keys(expected)) {
		if include.MatchString(file) && (s.exclude == "" || !exclude.MatchString(file)) {
			cases = append(cases, testCase{file, expected[file]})
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("no programs to run in %s", s.folder)
	}
	return cases, nil
}

// readTable reads the first two columns of a tab-separated file with a heading.
func readTable(name string) (map[string][]string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	expected := map[string][]string{}
	for i, line := range strings.Split(string(data), "\n") {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case i == 0 && fields[0] != "file":
			return nil, fmt.Errorf("%s:1: expected a heading that starts with \"file\"", name)
		case i == 0 || fields[0] == "":
			continue
		case len(fields) < 2:
			return nil, fmt.Errorf("%s:%d: expected a file, a tab and a verdict", name, i+1)
		}
		expected[path.Clean(fields[0])] = strings.Split(fields[1], "|")
	}
	return expected, nil
}
