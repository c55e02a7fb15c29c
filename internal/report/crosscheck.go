package report

import (
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

type comparison struct {
	header
	Model   string    `json:"model"`
	Reason  string    `json:"reason,omitempty"`
	Dual    string    `json:"dual,omitempty"`
	Store   string    `json:"store,omitempty"`
	Single  string    `json:"single,omitempty"`
	Results []opinion `json:"results"`

	agreement verify.Agreement
}

type opinion struct {
	Verdict string `json:"verdict"`
	search
}

// Comparison reports the result of verify.Crosscheck.
func Comparison(file string, model program.Model, outcome verify.Comparison) Report {
	c := comparison{header: header{file, outcome.Agreement.String()}, Model: model.String(), agreement: outcome.Agreement}
	if c.agreement == verify.Undecided {
		c.Reason = "fewer than two engines answered"
	}
	for _, result := range outcome.Results {
		verdict := result.Verdict.String()
		c.Results = append(c.Results, opinion{verdict, newSearch(result)})
		switch result.Engine {
		case verify.Dual:
			c.Dual = verdict
		case verify.Store:
			c.Store = verdict
		case verify.Single:
			c.Single = verdict
		}
	}
	return c
}

func (c comparison) Text(style Style) string {
	tones := [...]tone{verify.Undecided: warning, verify.Agree: good, verify.Disagree: bad}
	text := c.headline(style, tones[c.agreement], c.Reason, "")
	for _, o := range c.Results {
		text += fmt.Sprintf("  %-7s %s", o.Engine, style.paint(o.tone(), o.Verdict))
		if o.Reason != "" {
			text += ": " + Escape(o.Reason)
		}
		text += " " + style.paint(faint, "("+o.effort()+")") + "\n"
	}
	// A replayed run settles a disagreement.
	witness := slices.IndexFunc(c.Results, func(o opinion) bool { return o.counterexample != nil })
	if c.agreement == verify.Disagree && witness >= 0 {
		text += "\n" + c.Results[witness].counterexample.text(style, c.File)
	}
	return text
}
