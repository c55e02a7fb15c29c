// Package page makes one self-contained HTML page of answers. It knows how to show a run, and
// nothing of programs or of how their steps are worded.
//
// Documents travel as JSON, and the scripts put their strings into text nodes only. The page's
// policy backs that up: it forbids every request, and every way of turning a string into markup.
// So there is no template to escape for, and nothing to set up when the process starts.
package page

import (
	_ "embed"
	"encoding/json"
	"strings"
	"text/template" // cobra links it anyway, while package html would add its table of entities
)

var (
	//go:embed assets/page.html
	skeleton string
	//go:embed assets/page.css
	pageStyle string
	//go:embed assets/run.css
	runStyle string
	//go:embed assets/dom.js
	domScript string
	//go:embed assets/source.js
	sourceScript string
	//go:embed assets/lanes.js
	lanesScript string
	//go:embed assets/machine.js
	machineScript string
	//go:embed assets/stepper.js
	stepperScript string
	//go:embed assets/page.js
	pageScript string
)

// Render returns the page for at least one document. The generator is the name and version of the tool.
func Render(generator string, documents []Document) (string, error) {
	// Marshal escapes "<", so no string can end the element that holds it.
	data, err := json.Marshal(documents)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, d := range documents {
		text.WriteString(d.Text)
	}
	// A Replacer makes one pass, so a placeholder in the user's text stays text.
	return strings.NewReplacer(
		"{{generator}}", template.HTMLEscapeString(generator),
		"{{text}}", template.HTMLEscapeString(text.String()),
		"{{documents}}", string(data),
		"{{style}}", pageStyle+runStyle,
		"{{script}}", domScript+sourceScript+lanesScript+machineScript+stepperScript+pageScript,
	).Replace(skeleton), nil
}
