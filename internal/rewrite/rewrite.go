// Package rewrite takes an edited text back to the file that it came from, or to a patch for it.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/dualtso/dualtso/internal/outfile"
)

// Change is the content of a file before and after an edit.
type Change struct {
	path          string
	before, after []byte
}

// New takes the bytes of a file, the text that they decode to, and the edited text. It encodes the
// latter as the former was, and fails if that would alter more than the edit does.
func New(path string, data []byte, text, edited string) (Change, error) {
	for _, e := range []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if before, err := e.NewEncoder().Bytes([]byte(text)); err == nil && bytes.Equal(before, data) {
			after, err := e.NewEncoder().Bytes([]byte(edited))
			return Change{path, data, after}, err
		}
	}
	return Change{}, errors.New("the file holds invalid characters, which an edit would not keep")
}

// Patch returns a unified diff for "patch -p1" or "git apply". They must run in the working directory,
// or in the root if the file lies outside it.
func (c Change) Patch() string {
	name := patchName(c.path)
	return udiff.Unified(label("a/"+name), label("b/"+name), string(c.before), string(c.after))
}

// patchName resolves links and "..", since the tools refuse both.
func patchName(path string) string {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if target, linkErr := filepath.EvalSymlinks(path); err == nil && linkErr == nil {
		if path = target; !filepath.IsAbs(path) {
			path = filepath.Join(here, path)
		}
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
	}
	return strings.TrimPrefix(filepath.ToSlash(path), "/")
}

// label quotes a name, as git does, if a blank or a special character would confuse the tools.
func label(name string) string {
	var quoted strings.Builder
	plain := true
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
		plain = plain && c != ' ' && quoted.Len() <= len(name)
	}
	if plain {
		return name
	}
	return `"` + quoted.String() + `"`
}

// Write replaces the file, or the one that it links to, in one step and keeps its mode. It refuses a
// file that may not be written or that has changed since it was read.
func (c Change) Write() error {
	if err := outfile.Check(c.path); err != nil {
		return err
	}
	now, err := os.ReadFile(c.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, c.before) {
		return errors.New("it has changed since it was read")
	}
	return outfile.Write(c.path, c.after)
}
