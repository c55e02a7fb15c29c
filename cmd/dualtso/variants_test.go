package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// spellings are the ways in which editors and other systems save the same text. Each sample has
// the word "remark" in a comment.
var spellings = map[string]func(string) string{
	"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
	"CR":               strings.NewReplacer("\n", "\r").Replace,
	"tabs":             strings.NewReplacer("    ", "\t").Replace,
	"bytes":            strings.NewReplacer("remark", "\x00\x1b\xe9\xff").Replace,
	"no final newline": strings.TrimSpace,
	"byte-order mark":  func(text string) string { return "\ufeff" + text },
	"UTF-16LE":         inUTF16(unicode.LittleEndian),
	"UTF-16BE":         inUTF16(unicode.BigEndian),
}

func inUTF16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
}

// sameForAllSpellings runs a command on each spelling of a file, whose name comes last. The output
// must be that for the clean file, down to lines and columns, and must hold want.
func sameForAllSpellings(t *testing.T, extension, text, want string, args ...string) {
	dir := t.TempDir()
	run := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		out, _ := exec.CommandContext(t.Context(), "dualtso", append(args, "--jobs=1", path)...).CombinedOutput()
		return withoutStatistics(strings.ReplaceAll(string(out), path, "FILE"))
	}
	clean := run("clean"+extension, text)
	if !strings.Contains(clean, want) {
		t.Fatalf("%s: no %q in\n%s", extension, want, clean)
	}
	for name, spell := range spellings {
		if got := run("with "+name+strings.ToUpper(extension), spell(text)); got != clean {
			t.Errorf("%s with %s: got\n%s\nwant\n%s", extension, name, got, clean)
		}
	}
}

func TestSpellingsOfModels(t *testing.T) {
	for extension, text := range map[string]string{
		".tso": `/* remark */ // remark
shared x, y: bool
process P {
    x = true /* a line break in a comment ends a statement
    */ assume !y
done: }
process Q { y = true; assume !x; done: }
never P@done && Q@done
`,
		".rmm": `/* remark */
forbidden A A
data x = 0 : [0:1] y = 0 : [0:1]
process text
    write: x := 1; read: y = 0; A: nop
process text
    write: y := 1; read: x = 0; A: nop
`,
		".litmus": `X86 sb
(* remark *)
{ }
P0 | P1 ;
    MOV [x],$1 | MOV [y],$1 ;
    MOV EAX,[y] | MOV EAX,[x] ;
exists (0:EAX=0 /\ 1:EAX=0)
`,
	} {
		sameForAllSpellings(t, extension, text, "FILE: unsafe", "verify")
	}
}

func TestSpellingsOfCertificates(t *testing.T) {
	const model = "testdata/models/sb.tso"
	path := filepath.Join(t.TempDir(), "sb.cert")
	if out, err := exec.CommandContext(t.Context(), "dualtso", "verify", "--certificate", path, model).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	sameForAllSpellings(t, ".cert", strings.Replace(string(text), "\n", "    # remark\n", 1), ": valid", "certify", model)
}
