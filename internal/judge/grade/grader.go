package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"knightpath/internal/judge"
	"knightpath/internal/judge/diagnosis"
	"knightpath/internal/judge/toolchain"
)

// A Grader scores submissions.
type Grader struct {
	Oracle *judge.Oracle
	Runner *toolchain.Runner
	Policy toolchain.Policy
	Tests  []*judge.Test

	IsClass  bool // a program that does not build or start has no mark
	FailFast bool // stop at the first failed test, which leaves no mark
	WithMap  bool // build Score.AnswerMap for a wrong answer without a specific cause
}

// GradeSubmission runs sub on the tests. Unless sub is an entry of a class or onOutcome
// is nil, it passes their outcomes to onOutcome in order, up to the first error.
func (g *Grader) GradeSubmission(ctx context.Context, sub *Submission, onOutcome OutcomeFunc) (*Score, error) {
	if sub.Path != "" {
		score, err := g.gradeClassEntry(ctx, sub.Path)
		score.Name = sub.Name
		return score, err
	}
	r := g.newGradingRun(sub)
	defer r.removeProgram()
	r.isDiagnosisAsync = !g.FailFast
	if err := r.buildAndTest(ctx, onOutcome); err != nil {
		return nil, err
	}
	r.score.Name = sub.Name
	return r.finalizeScore(ctx), ctx.Err()
}

// An OutcomeFunc receives the outcome of each test, and stops grading by returning an error.
type OutcomeFunc func(*judge.Outcome) error

// GradeAll grades class concurrently, and passes the scores to onScore in order, up to the first error.
func (g *Grader) GradeAll(ctx context.Context, class []Submission, onScore func(*Score) error) error {
	g.Runner.Precompile(ctx, g.Policy, func(yield func(*toolchain.Source) bool) {
		for _, sub := range class { // only one is in memory at a time
			sources := []*toolchain.Source{sub.Source}
			if sub.Source == nil {
				c, _ := collectFiles(ctx, sub.Path) // grading will report any error
				sources = c.listSources()
			}
			if slices.ContainsFunc(sources, func(s *toolchain.Source) bool { return !yield(s) }) {
				return
			}
		}
	})
	gradeJob := func(ctx context.Context, i int) (*Score, error) { return g.GradeSubmission(ctx, &class[i], nil) }
	return runOrdered(ctx, len(class), g.Runner.CoreCount()+1, gradeJob, onScore)
}

// runOrdered calls runJob for each index in [0, jobCount) on at most concurrency goroutines, and passes
// the results to onResult in index order, up to the first error. All jobs have ended when it returns.
func runOrdered[T any](
	ctx context.Context, jobCount, concurrency int,
	runJob func(context.Context, int) (T, error), onResult func(T) error,
) error {
	// The lookahead is bounded, as results take memory while onResult blocks.
	const lookaheadFactor = 16
	lookaheadSlots := make(chan struct{}, lookaheadFactor*concurrency)
	workerSlots := make(chan struct{}, concurrency)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var firstErr error
	lastJob := new(sync.WaitGroup)
	for i := 0; i < jobCount && ctx.Err() == nil; i++ {
		lookaheadSlots <- struct{}{}
		workerSlots <- struct{}{}
		previousJob := lastJob
		lastJob = new(sync.WaitGroup)
		lastJob.Go(func() {
			value, err := runJob(ctx, i)
			<-workerSlots
			previousJob.Wait() // the code below runs in index order, for one job at a time
			if firstErr == nil && err == nil {
				err = onResult(value)
			}
			if firstErr == nil && err != nil {
				firstErr = err
				cancel()
			}
			<-lookaheadSlots
		})
	}
	lastJob.Wait()
	return cmp.Or(firstErr, ctx.Err())
}

// A gradingRun holds the state of running one program on Grader.Tests.
type gradingRun struct {
	grader           *Grader
	submission       *Submission
	isDiagnosisAsync bool // while the tests after the first failure run, so never with Grader.FailFast

	judge            *judge.Judge // its Program is nil until the build succeeds
	score            *Score
	firstFailure     *judge.Outcome   // with its output
	completeOutcomes []*judge.Outcome // those with one line for each case, with their output
	testsDone        chan struct{}
	diagnosisGroup   sync.WaitGroup
}

func (g *Grader) newGradingRun(sub *Submission) *gradingRun {
	score := &Score{Verdict: judge.Accepted, HasMark: true}
	j := &judge.Judge{Oracle: g.Oracle, Runner: g.Runner}
	return &gradingRun{grader: g, submission: sub, judge: j, score: score, testsDone: make(chan struct{})}
}

// buildAndTest sets r.score, except for the cause of a failed test. It returns an error only if grading must stop.
func (r *gradingRun) buildAndTest(ctx context.Context, onOutcome OutcomeFunc) error {
	g := r.grader
	program, err := r.submission.Build(ctx, g.Runner, g.Policy)
	r.judge.Program = program
	if err == nil {
		r.score.Standard = program.Standard
		r.score.Notes = program.ListNotes()
		err = r.runTests(ctx, onOutcome)
	}
	if _, ok := errors.AsType[*toolchain.CompileError](err); ok {
		r.score = &Score{Verdict: judge.CompileError, HasMark: !g.IsClass, Cause: []string{err.Error()}, Err: err}
		return nil
	}
	if _, ok := errors.AsType[*toolchain.ToolError](err); ok {
		r.score = newNotRunScore(err)
		return nil
	}
	return err
}

func (r *gradingRun) runTests(ctx context.Context, onOutcome OutcomeFunc) error {
	tests, s := r.grader.Tests, r.score
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer r.diagnosisGroup.Wait()
	defer close(r.testsDone)
	isAlwaysSlow := sync.OnceValue(func() bool {
		// The boards are not among the tests, so the result does not depend on the test order.
		o, err := runProbeBoards(ctx, withExclusiveRuns(r.judge))
		return err == nil && o.Time > r.judge.Program.Limits.Time
	})
	runTest := func(ctx context.Context, i int) (*judge.Outcome, error) { return r.judge.Run(ctx, tests[i]) }
	err := runOrdered(ctx, len(tests), r.grader.Runner.CoreCount(), runTest, func(o *judge.Outcome) error {
		o, err := r.confirmRun(ctx, o, isAlwaysSlow)
		if err != nil {
			return err
		}
		r.recordOutcome(ctx, o)
		if onOutcome != nil {
			err = onOutcome(s.Outcomes[len(s.Outcomes)-1])
		}
		if err == nil && o.HasFailed() && r.grader.FailFast {
			return errFailFast
		}
		return err
	})
	if err == nil || err == errFailFast {
		return nil
	}
	cancel()
	return err
}

var errFailFast = errors.New("stopped at the first failure")

// confirmRun repeats a run exclusively if concurrent runs may have caused its failure.
func (r *gradingRun) confirmRun(
	ctx context.Context, o *judge.Outcome, isAlwaysSlow func() bool,
) (*judge.Outcome, error) {
	isTimeout := func(o *judge.Outcome) bool { return o.Verdict == judge.TimeLimit }
	wasStarved := o.WallTimeExceeded && o.Time <= r.judge.Program.Limits.Time
	isConcurrent := r.grader.Runner.CoreCount() > 1
	switch {
	case isTimeout(o) && !wasStarved && !slices.ContainsFunc(r.score.Outcomes, isTimeout) && !isAlwaysSlow():
		return r.measureTimeout(ctx, o.Test)
	case wasStarved || isConcurrent && (r.mayConflict(o) || isTimeout(o) && !isAlwaysSlow()):
		return withExclusiveRuns(r.judge).Run(ctx, o.Test)
	}
	return o, nil
}

// measureTimeout runs test exclusively for up to twice the time limit, to measure how far it exceeds the limit.
func (r *gradingRun) measureTimeout(ctx context.Context, test *judge.Test) (*judge.Outcome, error) {
	timeLimit := r.judge.Program.Limits.Time
	j := withExclusiveRuns(r.judge)
	j.Program.Limits.Time *= 2
	o, err := j.Run(ctx, test)
	if err != nil || o.Time <= timeLimit {
		return o, err
	}
	durationText := fmt.Sprintf("took %s of %v", judge.FormatSeconds(o.Time), timeLimit)
	switch o.Verdict {
	case judge.TimeLimit:
		o.Detail = fmt.Sprintf("took more than %v, twice the limit", 2*timeLimit)
	case judge.Accepted:
		o.Detail = durationText + "; its answers were right"
	default:
		o.Detail = fmt.Sprintf("%s, and then got %s: %s", durationText, o.Verdict, o.Detail)
	}
	o.Verdict = judge.TimeLimit
	return o, nil
}

// mayConflict reports whether another run may have caused o: the runs of a command share the current directory.
func (r *gradingRun) mayConflict(o *judge.Outcome) bool {
	return r.judge.Program.Source == nil && o.HasFailed() && !o.Verdict.IsResourceLimit()
}

func withExclusiveRuns(j *judge.Judge) *judge.Judge {
	p := *j.Program
	p.Exclusive = true
	return j.WithProgram(&p)
}

// recordOutcome adds o to r.score, without its output.
func (r *gradingRun) recordOutcome(ctx context.Context, o *judge.Outcome) {
	s := r.score
	if reason := r.judge.Program.DescribeStartFailure(o.Result); reason != "" && r.grader.IsClass && s.HasMark {
		s.HasMark = false
		s.Notes = slices.Insert(s.Notes, 0, reason)
	}
	if o.HasFailed() && r.firstFailure == nil {
		r.firstFailure = o
		s.Verdict = o.Verdict
		if r.isDiagnosisAsync && s.HasMark {
			r.diagnosisGroup.Go(func() { r.diagnoseFailure(ctx, s) })
		}
	}
	summary := *o
	summary.Stderr = nil
	if o.Difference.LineCount == o.Difference.CaseCount && len(o.Stdout) <= 64*o.Difference.CaseCount {
		r.completeOutcomes = append(r.completeOutcomes, new(summary))
	}
	summary.Stdout = nil
	if o.Verdict == judge.RuntimeError {
		summary.Detail = strings.TrimSuffix(o.Detail+"; "+r.judge.Program.DescribeCrash(o.Stderr), "; ")
	}
	s.Outcomes = append(s.Outcomes, &summary)
}

// diagnoseFailure sets s.FailingTest, s.Cause and s.AnswerMap from r.firstFailure.
func (r *gradingRun) diagnoseFailure(ctx context.Context, s *Score) {
	j := r.judge
	if r.mayConflict(r.firstFailure) {
		j = withExclusiveRuns(j)
	}
	d := diagnosis.New(ctx, j, r.firstFailure)
	d.OtherOutcomes = func() []*judge.Outcome {
		<-r.testsDone
		return r.completeOutcomes
	}
	cause := d.FindCause()
	s.FailingTest = cmp.Or(cause.Test, r.firstFailure.Test)
	s.Cause = cause.Lines
	if r.grader.WithMap {
		s.AnswerMap = d.BuildMap(cause)
	}
}

// finalizeScore diagnoses the first failure, unless runTests has done so, and returns the score.
func (r *gradingRun) finalizeScore(ctx context.Context) *Score {
	if r.firstFailure != nil && r.score.HasMark && !r.isDiagnosisAsync {
		r.diagnoseFailure(ctx, r.score)
		r.score.HasMark = !r.grader.FailFast
	}
	return r.score
}

func (r *gradingRun) removeProgram() { r.judge.Program.Remove() }
