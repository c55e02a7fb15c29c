package parser_test

import (
	"encoding/binary"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/parser"
)

// The grammar and its errors are tested end to end, in package compile.

const model = "shared x // naïve\nprocess P {\n\tx = (1 + 2) /* sum */\n\tdone:\n}"

func parse(t *testing.T, data string) *ast.File {
	t.Helper()
	file, err := parser.Parse("model.tso", []byte(data), parser.TSO)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEncodings(t *testing.T) {
	want := parse(t, model)
	for _, data := range []string{"\ufeff" + model, inUTF16(binary.LittleEndian, model), inUTF16(binary.BigEndian, model)} {
		if !reflect.DeepEqual(parse(t, data), want) {
			t.Errorf("%q reads differently", data)
		}
	}
	for _, data := range []string{strings.ReplaceAll(model, "\n", "\r\n"), strings.ReplaceAll(model, "\n", "\r"), strings.ReplaceAll(model, "ï", "\xff\x00")} {
		file := parse(t, data)
		pos := file.Processes[0].Body.Stmts[1].Extent().Start
		if line, column := file.Source.Line(pos), file.Source.Column(pos); line != 4 || column != 2 {
			t.Errorf("%q: the label is at %d:%d, want 4:2", data, line, column)
		}
	}
}

func TestSpans(t *testing.T) {
	file := parse(t, model)
	stmts := file.Processes[0].Body.Stmts
	var got []string
	for _, span := range append(file.Comments, stmts[0].Extent(), stmts[1].Extent()) {
		got = append(got, model[span.Start-1:span.End-1])
	}
	if want := []string{"// naïve", "/* sum */", "x = (1 + 2)", "done:"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFormatOf(t *testing.T) {
	for path, want := range map[string]parser.Format{"a.tso": parser.TSO, "my dir.tso/LOCK.RMM": parser.RMM} {
		if got, ok := parser.FormatOf(path); !ok || got != want {
			t.Errorf("%s: got %v, %v", path, got, ok)
		}
	}
	for _, path := range []string{"tso", "a.txt", "-"} {
		if _, ok := parser.FormatOf(path); ok {
			t.Errorf("%s has a format", path)
		}
	}
}
