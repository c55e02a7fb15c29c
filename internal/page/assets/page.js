// Answer shows one document: the verdict, the findings, the source, and the run of one finding.
class Answer {
  constructor(answer, picker) {
    const findings = answer.findings ?? [];
    this.source = new Source(answer.source ?? [], findings, answer.labels ?? [], line => this.stepper?.seekNext(step => step.line === line));
    this.source.element.hidden = !answer.source;
    this.cards = new Map(findings.map(finding => [finding, this.card(finding)]));
    const paragraphs = (answer.paragraphs ?? []).map(text => text.startsWith("- ") ? make("p.item", text.slice(2)) : make("p", text));
    const cards = aside => findings.filter(finding => (finding.tone === "warning") === aside).map(finding => this.cards.get(finding));
    const summary = withAttributes(make("section.summary", cards(false), paragraphs, cards(true)), { "aria-label": "Findings" });
    this.main = make("main", summary, this.source.element);
    document.title = `${answer.file}: ${answer.verdict}`;
    document.body.replaceChildren(make(`header.${answer.tone}`,
      make("strong.verdict", answer.verdict),
      picker ?? make("h1", answer.file),
      (answer.defines ?? []).map(define => make("code.define", `-D ${define}`)),
      answer.reason && make("span.reason", answer.reason),
      withAttributes(make("span.details", answer.details), { title: generator })), this.main);
    const first = findings.find(finding => finding.run) ?? findings.find(finding => finding.tone !== "good" || finding.insertion);
    if (first) this.select(first);
    this.stepper?.start();
  }

  card(finding) {
    const code = this.source.text(finding.line).trim(), run = finding.run;
    const tell = ({ text, step }) => make("li", button(".sentence", () => this.stepper?.seek(step), text));
    const select = () => {
      const before = this.stepper;
      this.select(finding);
      if (this.stepper !== before) this.stepper.start();
    };
    return make(`article.finding.${finding.tone}`,
      button(".title", select, finding.line > 0 && make("span.where", `line ${finding.line}`), make("b", finding.title)),
      code && !finding.title.includes(code) && titled(make("code.excerpt", code)),
      finding.text && make("p", finding.text),
      run?.title && button(".offer", select, "See the run that it prevents"),
      run?.story && make("ul.story", run.story.map(tell)));
  }

  select(finding) {
    if (finding.run && finding !== this.selected) {
      this.selected = finding;
      for (const [other, card] of this.cards) card.classList.toggle("selected", other === finding);
      if (finding.run.steps) this.open(finding);
    }
    this.source.show(finding.line);
  }

  open(finding) {
    this.close();
    this.stepper = new Stepper(finding.run, this.source);
    this.source.select(finding);
    this.source.element.before(this.stepper.element);
  }

  close() {
    this.stepper?.pause();
    this.stepper?.element.remove();
  }
}

const answers = JSON.parse(document.getElementById("documents").textContent);
const generator = document.querySelector("meta[name=generator]").content;
const picker = answers.length > 1 ? withAttributes(make("select", answers.map(a => make("option", `${a.file}: ${a.verdict}`))), { "aria-label": "File" }) : null;

// With several files, the first bad news is what the reader came for.
const opening = Math.max(0, ["bad", "warning"].map(tone => answers.findIndex(a => a.tone === tone)).find(i => i >= 0) ?? 0);
let shown = new Answer(answers[opening], picker);
if (picker) {
  picker.selectedIndex = opening;
  picker.onchange = () => {
    shown.close();
    shown = new Answer(answers[picker.selectedIndex], picker);
    picker.focus();
  };
}

addEventListener("keydown", event => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const action = shown.stepper?.actions[key];
  // Space presses a button that has the keyboard's focus, and the list of files needs its own keys.
  const taken = event.target === picker && !key.startsWith("Arrow") || key === " " && event.target.matches("button");
  if (!action || taken || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});

// A click leaves no focus on a button, so Space still means "play" afterwards.
addEventListener("mousedown", event => event.target.closest("button.control") && event.preventDefault());
