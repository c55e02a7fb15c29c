// Package parser reads the text of a model into a syntax tree. It stops at the first mistake, which
// it returns as an *ast.Error.
package parser

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dualtso/dualtso/ast"
)

const (
	// MaxFileSize, in bytes, is over ten times the size of a generated lock for 64 processes.
	MaxFileSize = 4 << 20
	// maxNesting bounds the recursion of the parser and of everything that walks its trees.
	maxNesting = 500
	// maxNameLength keeps the cost of looking up a name constant.
	maxNameLength = 255
	// maxTokens bounds the tree, which can take fifty times the size of a dense file.
	maxTokens = 1 << 20
	// maxExpansion bounds the tokens that macros copy, which can grow exponentially with the file.
	maxExpansion = 1 << 20
)

// Format is an input language.
type Format uint8

const (
	TSO Format = iota
	RMM
	Litmus
)

// formats gives each Format its name, which is also its extension, and its reader.
var formats = [...]struct {
	name string
	read func(*ast.Source) *ast.File
}{
	TSO:    {"tso", readTSO},
	RMM:    {"rmm", readRMM},
	Litmus: {"litmus", readLitmus},
}

// FormatNamed returns the format called name, such as "rmm", in upper or lower case.
func FormatNamed(name string) (Format, bool) {
	for i, format := range formats {
		if strings.EqualFold(name, format.name) {
			return Format(i), true
		}
	}
	return 0, false
}

// FormatOf returns the format that the extension of path stands for.
func FormatOf(path string) (Format, bool) {
	return FormatNamed(strings.TrimPrefix(filepath.Ext(path), "."))
}

// Parse reads data, which is UTF-8, or UTF-16 with a byte-order mark. The name appears in errors.
func Parse(name string, data []byte, format Format) (file *ast.File, err error) {
	if len(data) > MaxFileSize {
		message := fmt.Sprintf("the file is larger than the limit of %d MiB", MaxFileSize>>20)
		return nil, &ast.Error{Source: ast.NewSource(name, ""), Message: message}
	}
	if hasByteOrderMark(data) {
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, &ast.Error{Source: ast.NewSource(name, ""), Message: "cannot decode the file: " + err.Error()}
		}
	}
	defer ast.Catch(&err)
	return formats[format].read(ast.NewSource(name, string(data))), nil
}

func hasByteOrderMark(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xef\xbb\xbf")) ||
		bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}
