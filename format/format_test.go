package format_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/format"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

func formatted(t *testing.T, text string) string {
	t.Helper()
	result, err := format.Source(ast.NewSource("test.tso", text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return result
}

// meaning compiles text and erases what depends on its layout. It is nil if text does not compile.
func meaning(text string) *program.Program {
	p, err := compile.Text("test.tso", text, compile.Options{AllowNoProperty: true})
	if err != nil {
		return nil
	}
	p.Source = nil
	for i := range p.Properties {
		p.Properties[i].Text = ""
	}
	erasePositions(reflect.ValueOf(p))
	return p
}

func erasePositions(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[ast.Pos]():
		v.SetZero()
	case v.Kind() == reflect.Pointer && !v.IsNil():
		erasePositions(v.Elem())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			erasePositions(v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			erasePositions(v.Field(i))
		}
	}
}

// check demands that formatting keeps the program and all that is no layout, and is idempotent.
func check(t *testing.T, text string) {
	t.Helper()
	once := formatted(t, text)
	if twice := formatted(t, once); twice != once {
		t.Fatalf("%q\nbecomes\n%q\nand then\n%q", text, once, twice)
	}
	layout := strings.NewReplacer(" ", "", "\t", "", "\n", "", "\r", "", "\f", "", "\v", "", ";", "")
	if layout.Replace(text) != layout.Replace(once) || !reflect.DeepEqual(meaning(text), meaning(once)) {
		t.Fatalf("%s\nis not the same as\n%s", text, once)
	}
}

func layoutCases(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/layout.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func examples(t testing.TB) map[string]string {
	top, _ := filepath.Glob("../examples/*.tso")
	nested, _ := filepath.Glob("../examples/*/*.tso")
	texts := map[string]string{}
	for _, path := range append(top, nested...) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(data)
	}
	if len(texts) == 0 {
		t.Fatal("no examples")
	}
	return texts
}

func TestLayout(t *testing.T) {
	for pair := range slices.Chunk(layoutCases(t), 2) {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			text, want := strings.ReplaceAll(string(pair[0].Data), "\n", ending), strings.ReplaceAll(string(pair[1].Data), "\n", ending)
			if got := formatted(t, text); got != want {
				t.Errorf("%s with %q: got\n%s", pair[0].Name, ending, got)
			}
			check(t, text)
		}
	}
}

func TestExamplesAreFormatted(t *testing.T) {
	for path, text := range examples(t) {
		if formatted(t, text) != text {
			t.Errorf("%s is not formatted; run dualtso fmt --write on it", path)
		}
	}
}

// mangle puts random layout between the tokens of text, and keeps its meaning.
func mangle(t *testing.T, text string, random *rand.Rand) string {
	var tokens []parser.Token
	err := parser.Tokens(ast.NewSource("test.tso", text), func(token parser.Token) {
		if !token.Comment {
			tokens = append(tokens, token)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	var b strings.Builder
	for i, token := range tokens {
		gaps := []string{" ", " ", " ", " ", " ", " ", "\t  ", " /* c */ ", "\n", "\r\n\n\n", " // c \n", "\n/* c\n d */"}
		switch {
		case i == 0:
		case token.StartsStatement && tokens[i-1].Text != "else":
			gaps = []string{";", "; ", "\n", "\n;\n", "; // c\n", "\n\n// c\n", "; /* c */ ", " /* c\n */ "}
		case tokens[i-1].Text == "return":
			gaps = gaps[:1]
		}
		b.WriteString(gaps[random.IntN(len(gaps))] + token.Text)
	}
	return b.String()
}

func TestMangledPrograms(t *testing.T) {
	texts := examples(t)
	for seed := range uint64(60) {
		source := randprog.Generate(seed, randprog.Options{Features: randprog.AllFeatures})
		texts[source.Name] = source.Text
	}
	for name, text := range texts {
		check(t, text)
		want, random := meaning(text), rand.New(rand.NewPCG(1, uint64(len(text))))
		for range 4 {
			mangled := mangle(t, text, random)
			if want == nil || !reflect.DeepEqual(meaning(mangled), want) {
				t.Fatalf("%s was mangled into another program:\n%s", name, mangled)
			}
			check(t, mangled)
		}
	}
}

func TestOutputStaysWithinTheFileLimit(t *testing.T) {
	text := "process P " + strings.Repeat("{", 400) + strings.Repeat("skip;", 5000) + strings.Repeat("}", 400)
	if _, err := format.Source(ast.NewSource("deep.tso", text)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func FuzzSource(f *testing.F) {
	for _, file := range layoutCases(f) {
		f.Add(string(file.Data))
	}
	for _, text := range examples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := parser.Tokens(ast.NewSource("test.tso", text), func(parser.Token) {}); err == nil {
			check(t, text)
		}
	})
}
