package report

import (
	"fmt"
	"time"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/program"
)

type invalid struct {
	header
	Certificate string `json:"certificate"`
	Reason      string `json:"reason"`
}

// Invalid reports a certificate that does not prove the program in file safe.
func Invalid(file, path string, rejection *certificate.Rejection) Report {
	return invalid{header{file, "invalid"}, path, rejection.Reason}
}

func (i invalid) Text(style Style) string { return i.headline(style, bad, i.Reason, "") }

type valid struct {
	header
	Certificate string  `json:"certificate"`
	Model       string  `json:"model"`
	Param       bool    `json:"param"`
	Processes   int     `json:"processes,omitempty"`
	Proof       string  `json:"proof"`
	Size        int     `json:"size"`
	Seconds     float64 `json:"seconds"`

	effort string
}

// Valid reports what a certificate has proved of p.
func Valid(file, path string, p *program.Program, c *certificate.Certificate, elapsed time.Duration) Report {
	unit := [...]string{certificate.Backward: "constraint", certificate.Forward: "configuration"}[c.Kind]
	v := valid{header: header{file, "valid"}, Certificate: path, Model: c.Model.String(), Param: c.Param,
		Proof: c.Kind.String(), Size: c.Size(), Seconds: elapsed.Seconds(),
		effort: fmt.Sprintf("%s proof, %s, %s", c.Kind, count(c.Size(), unit), Duration(elapsed))}
	if !c.Param {
		v.Processes = len(p.Processes)
	}
	return v
}

func (v valid) Text(style Style) string {
	processes := fmt.Sprintf("%d processes", v.Processes)
	if v.Param {
		processes = "any number of processes"
	} else if v.Processes == 1 {
		processes = "1 process"
	}
	return v.headline(style, good, fmt.Sprintf("safe under %s for %s", v.Model, processes), v.effort)
}
