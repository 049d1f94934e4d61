// Package diagnosis finds the cause of a failed test. It reports only what evidence supports: the diagnostics of the
// program's compiler or runtime, its output, and its behavior on inputs chosen to distinguish the possible causes.
package diagnosis

import (
	"context"
	"slices"
	"sync"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
)

// A Cause describes why a program fails. It is empty if the evidence supports no finding.
type Cause struct {
	Lines []string    // plain text, one for each finding
	Test  *judge.Test // the failing input that Lines refer to, or nil if that is the failed test
	kinds findingKind
}

// IsInputOrOutput reports whether the program fails in reading or printing, regardless of its search.
func (c Cause) IsInputOrOutput() bool { return c.kinds&ioKind != 0 }

// A findingKind is a bit set that classifies the lines of a Cause.
type findingKind uint

const (
	ioKind        findingKind = 1 << iota // a bug in reading or printing
	statusKind                            // a nonzero exit status without a crash
	lineKind                              // a source line at which a run failed
	ruleKind                              // a puzzle rule that the program violates
	levelRuleKind                         // a ruleKind confirmed only up to the lowest failing level
	hintKind                              // a type of bug to check for
	boardKind                             // the simplest failing board
	noteKind                              // a fact that may be unrelated to the failure

	reasonKinds = ioKind | ruleKind | levelRuleKind | hintKind
	causeKinds  = reasonKinds | lineKind
)

// A diagnosticRule tests for one possible cause.
type diagnosticRule struct {
	verdicts         []judge.Verdict         // the verdicts that the rule applies to
	diagnose         func(*Diagnosis) string // returns "" unless the evidence supports the cause
	producedKinds    findingKind
	suppressingKinds findingKind // it is skipped after a finding of any of these kinds
}

var (
	wrongAnswerVerdicts   = []judge.Verdict{judge.WrongAnswer}
	crashVerdicts         = []judge.Verdict{judge.RuntimeError}
	outputVerdicts        = []judge.Verdict{judge.WrongAnswer, judge.OutputLimit}
	probeVerdicts         = []judge.Verdict{judge.WrongAnswer, judge.RuntimeError}
	resourceVerdicts      = []judge.Verdict{judge.TimeLimit, judge.MemoryLimit}
	outputOrCrashVerdicts = slices.Concat(outputVerdicts, crashVerdicts)
	failureVerdicts       = slices.Concat(outputOrCrashVerdicts, resourceVerdicts)
)

// diagnosticRules are evaluated and reported in this order, the most direct evidence first.
var diagnosticRules = []diagnosticRule{
	{outputOrCrashVerdicts, (*Diagnosis).diagnoseUncaughtError, lineKind, 0},
	{failureVerdicts, (*Diagnosis).diagnoseFileIO, ioKind, reasonKinds},
	{failureVerdicts, (*Diagnosis).diagnoseInputLayout, ioKind, reasonKinds},
	{failureVerdicts, (*Diagnosis).diagnoseInputFormat, ioKind, reasonKinds},
	{crashVerdicts, (*Diagnosis).diagnoseExitStatus, ioKind | statusKind, causeKinds},
	{outputVerdicts, (*Diagnosis).diagnoseOutputFormat, ioKind, causeKinds},

	{resourceVerdicts, (*Diagnosis).diagnoseResourceUsage, hintKind, reasonKinds},
	{resourceVerdicts, (*Diagnosis).diagnoseUncaughtError, lineKind, 0},
	{resourceVerdicts, (*Diagnosis).diagnoseUnrelatedBug, noteKind, ioKind | lineKind},

	{probeVerdicts, (*Diagnosis).diagnoseRule, ruleKind, reasonKinds},
	{outputOrCrashVerdicts, (*Diagnosis).diagnoseStaleState, hintKind, reasonKinds},
	{wrongAnswerVerdicts, (*Diagnosis).diagnoseOverflow, hintKind, reasonKinds},
	{probeVerdicts, (*Diagnosis).diagnoseLevelRule, levelRuleKind, reasonKinds},
	{failureVerdicts, (*Diagnosis).diagnoseHiddenCode, noteKind, 0},
	{crashVerdicts, (*Diagnosis).diagnoseUndefinedBehavior, lineKind, statusKind | lineKind},
	{outputVerdicts, (*Diagnosis).diagnoseUndefinedBehavior, lineKind, ioKind | lineKind | ruleKind | levelRuleKind},

	{probeVerdicts, (*Diagnosis).diagnoseNondeterminism, hintKind, causeKinds},
	{wrongAnswerVerdicts, (*Diagnosis).diagnoseStaleBaseline, noteKind, causeKinds},
	{outputOrCrashVerdicts, (*Diagnosis).diagnoseWarning, noteKind, causeKinds},
	{crashVerdicts, (*Diagnosis).diagnoseStackOverflow, hintKind, causeKinds},
	{probeVerdicts, (*Diagnosis).describeExample, boardKind, causeKinds &^ levelRuleKind},
	{failureVerdicts, (*Diagnosis).describeBaselineFailure, noteKind, ioKind | ruleKind | boardKind},
	{outputOrCrashVerdicts, (*Diagnosis).describeBenignError, noteKind, causeKinds},
}

// FindCause evaluates diagnosticRules, which rerun the program, mostly on small inputs.
func (d *Diagnosis) FindCause() Cause {
	var c Cause
	for _, rule := range diagnosticRules {
		if !slices.Contains(rule.verdicts, d.failure.Verdict) || c.kinds&rule.suppressingKinds != 0 {
			continue
		}
		if line := rule.diagnose(d); line != "" {
			c.Lines = append(c.Lines, line)
			c.kinds |= rule.producedKinds
		}
	}
	if d.ctx.Err() != nil { // the outcomes of canceled runs are invalid
		return Cause{}
	}
	c.Test = d.citedTest
	return c
}

// A Diagnosis holds the evidence about one failed test.
type Diagnosis struct {
	// OtherOutcomes returns the program's outcomes on the test set, with their Stdout; by default, none.
	// It may block, and is called only before a rule is reported.
	OtherOutcomes func() []*judge.Outcome
	// KeepsFailedTest disables the minimization of the failed test, for a caller that prints or saves that test.
	KeepsFailedTest bool

	judge     *judge.Judge
	puzzle    *board.Puzzle
	ctx       context.Context
	failure   *judge.Outcome // its Test has no Boards if it is too large for memory
	citedTest *judge.Test    // becomes Cause.Test

	// Memoized with sync.OnceValue.
	getBaseline     func() *judge.Outcome // on the simplest input: two small empty boards
	getRerun        func() *judge.Outcome // on the failed test
	getSanitizerRun func() sanitizerRun
	getIsolatedRuns func() isolatedRuns
	getProber       func() *prober
	getLowestLevel  func() levelFailure
	getExample      func() *judge.Outcome
}

// New returns the Diagnosis of failedOutcome. It does not run the program.
func New(ctx context.Context, j *judge.Judge, failedOutcome *judge.Outcome) *Diagnosis {
	loadedOutcome := *failedOutcome
	if test, err := j.Oracle.LoadIntoMemory(failedOutcome.Test); err == nil {
		loadedOutcome.Test = test
	}
	d := &Diagnosis{judge: j, puzzle: j.Puzzle(), ctx: ctx, failure: &loadedOutcome}
	d.OtherOutcomes = func() []*judge.Outcome { return nil }
	d.getBaseline = sync.OnceValue(d.runBaseline)
	d.getRerun = sync.OnceValue(func() *judge.Outcome { return ignoreError(j.Run(ctx, loadedOutcome.Test)) })
	d.getSanitizerRun = sync.OnceValue(d.runSanitizedBuild)
	d.getIsolatedRuns = sync.OnceValue(d.runIsolatedCases)
	d.getProber = sync.OnceValue(d.newProber)
	d.getLowestLevel = sync.OnceValue(d.findLowestLevel)
	d.getExample = sync.OnceValue(d.findExample)
	return d
}

// Time limit divisors for runs that only distinguish termination from a hang.
const (
	baselineTimeDivisor = 4
	probeTimeDivisor    = 8
)

// limitTime returns a copy of j whose time limit is at most timeout.
func limitTime(j *judge.Judge, timeout time.Duration) *judge.Judge {
	const minTimeout = 30 * time.Millisecond
	program := *j.Program
	program.Limits.Time = min(program.Limits.Time, max(timeout, minTimeout))
	return j.WithProgram(&program)
}

func divideTimeLimit(j *judge.Judge, divisor time.Duration) *judge.Judge {
	return limitTime(j, j.Program.Limits.Time/divisor)
}

func (d *Diagnosis) runBaseline() *judge.Outcome {
	j := d.judge
	if d.failure.Verdict == judge.TimeLimit {
		j = divideTimeLimit(j, baselineTimeDivisor)
	}
	return ignoreError(j.RunBoards(d.ctx, gen.ListSimplestBoards(d.puzzle)...))
}

func (d *Diagnosis) runBoards(boards ...board.Board) *judge.Outcome {
	return ignoreError(d.judge.RunBoards(d.ctx, boards...))
}

// ignoreError returns o or, if err is not nil, an outcome without a verdict, which is neither accepted nor rejected.
func ignoreError(o *judge.Outcome, err error) *judge.Outcome {
	if err != nil {
		return new(judge.Outcome)
	}
	return o
}

func isAccepted(o *judge.Outcome) bool { return o.Verdict == judge.Accepted }
func isRejected(o *judge.Outcome) bool { return o.Verdict != "" && o.HasFailed() }

// getFailingBoard returns the first board without a correct answer, or nil if the test is not in memory.
func (d *Diagnosis) getFailingBoard() *board.Board {
	if d.failure.Test.Boards == nil {
		return nil
	}
	return &d.failure.Test.Boards[d.failure.FindFailingCase()]
}
