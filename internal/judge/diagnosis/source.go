package diagnosis

// This file has the diagnostic rules that locate a source line: from a runtime, a sanitizer or a compiler warning.

import (
	"bytes"
	"context"

	"knightpath/internal/judge"
	"knightpath/internal/judge/toolchain"
)

// diagnoseUncaughtError returns the error that a runtime reports, at its line in the user's file.
func (d *Diagnosis) diagnoseUncaughtError() string {
	o := d.failure
	hasThreadCrashed := toolchain.ReportsThreadCrash(o.Stderr) && o.Difference.LineCount < o.Difference.CaseCount
	if o.ExitError != "" && o.Verdict != judge.TimeLimit || hasThreadCrashed {
		return d.judge.Program.DescribeCrash(o.Stderr)
	}
	return ""
}

// describeCrash returns the error and source line of o from the runtime or a sanitizer, or "" if o did not crash.
func (d *Diagnosis) describeCrash(o *judge.Outcome) string {
	diagnostic := d.judge.Program.DescribeCrash(o.Stderr)
	if diagnostic != "" || o.Verdict != judge.RuntimeError || d.getSanitizerRun().judge == nil {
		return diagnostic
	}
	sanitizedOutcome := ignoreError(d.getSanitizerRun().judge.Run(d.ctx, o.Test))
	return d.judge.Program.Source.ParseSanitizerReport(sanitizedOutcome.Stderr, true)
}

func (d *Diagnosis) diagnoseStackOverflow() string {
	if !d.failure.StackOverflow {
		return ""
	}
	return "The crash is a stack overflow: check for recursion that is infinite or too deep."
}

// A sanitizerRun is the result of a C or C++ build with sanitizers on the failed test.
type sanitizerRun struct {
	judge            *judge.Judge // of that build, or nil
	hasRun           bool
	diagnostic       string
	benignDiagnostic string // replaces diagnostic if the baseline gets the same one, and is accepted
	dependsOnBuild   bool   // the run exited normally, without a diagnostic, and its output differs
}

func (d *Diagnosis) runSanitizedBuild() sanitizerRun {
	if d.failure.Verdict.IsResourceLimit() && d.getBaseline().Verdict == d.failure.Verdict {
		return sanitizerRun{} // every input exceeds the limit, so a sanitized run would too
	}
	program := d.judge.Runner.BuildSanitized(d.ctx, d.judge.Program)
	if program == nil {
		return sanitizerRun{}
	}
	j := d.judge.WithProgram(program)
	if d.failure.Verdict == judge.TimeLimit {
		j = divideTimeLimit(j, probeTimeDivisor)
	}
	o := ignoreError(j.Run(d.ctx, d.failure.Test))
	diagnostic := program.Source.ParseSanitizerReport(o.Stderr, d.failure.Verdict != judge.WrongAnswer)
	if diagnostic != "" && isAccepted(d.getBaseline()) {
		baseline := ignoreError(j.Run(d.ctx, d.getBaseline().Test))
		if program.Source.ParseSanitizerReport(baseline.Stderr, true) == diagnostic {
			return sanitizerRun{judge: j, hasRun: true, benignDiagnostic: diagnostic}
		}
	}
	isComparable := diagnostic == "" && o.Verdict != "" && o.ExitError == "" && !d.failure.Verdict.IsResourceLimit()
	return sanitizerRun{judge: j, hasRun: diagnostic != "" || o.ExitError == "", diagnostic: diagnostic,
		dependsOnBuild: isComparable && !bytes.Equal(o.Stdout, d.failure.Stdout)}
}

func (d *Diagnosis) diagnoseUndefinedBehavior() string { return d.getSanitizerRun().diagnostic }

// describeBenignError returns a sanitizer error that also occurs on the accepted baseline.
func (d *Diagnosis) describeBenignError() string {
	diagnostic := d.getSanitizerRun().benignDiagnostic
	if diagnostic == "" {
		return ""
	}
	return diagnostic + " (this error also occurs on boards that the program passes, so it may not be the cause)"
}

// FindUndefinedBehavior returns the first error that a build with sanitizers reports on tests, or "".
func FindUndefinedBehavior(ctx context.Context, j *judge.Judge, tests []*judge.Test) string {
	program := j.Runner.BuildSanitized(ctx, j.Program)
	if program == nil {
		return ""
	}
	for _, test := range tests {
		o := ignoreError(j.WithProgram(program).Run(ctx, test))
		if diagnostic := program.Source.ParseSanitizerReport(o.Stderr, false); diagnostic != "" {
			return diagnostic
		}
		if o.Verdict == "" || o.Verdict == judge.TimeLimit {
			break
		}
	}
	return ""
}

// diagnoseHiddenCode returns the warning about a comment that continues onto a line of code, which is always a bug.
func (d *Diagnosis) diagnoseHiddenCode() string {
	for _, w := range d.judge.Program.Warnings {
		if w.HidesCode {
			return w.String()
		}
	}
	return ""
}

// diagnoseWarning returns the first compiler warning that is a likely bug, or that the sanitized run supports.
func (d *Diagnosis) diagnoseWarning() string {
	run := d.getSanitizerRun()
	for _, w := range d.judge.Program.Warnings {
		// A sanitizer would have reported a missing return.
		mayFallThrough := w.FallsThrough && !run.hasRun && d.failure.Verdict != judge.WrongAnswer
		if !w.HidesCode && (w.IsLikelyBug || run.dependsOnBuild || mayFallThrough) {
			return w.String()
		}
	}
	if run.dependsOnBuild && d.failure.Verdict == judge.WrongAnswer {
		return "The answers change with the compiler's options: " + uninitializedHint
	}
	return ""
}
