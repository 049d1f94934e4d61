package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/grade"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/text"
)

func (j *judgeRun) gradeSingleSubmission(ctx context.Context, submission *grade.Submission) error {
	var names []string
	for _, test := range j.grader.Tests {
		names = append(names, test.Name)
	}
	table := grade.NewTable(j.grader.Tests, names)
	j.grader.WithMap = true
	var firstFailureTime, lastRowTime time.Time
	printRow := func(o *judge.Outcome) error {
		lastRowTime = time.Now()
		if o.HasFailed() && firstFailureTime.IsZero() {
			firstFailureTime = lastRowTime
		}
		j.out.Str(table.FormatTestRow(o))
		return j.out.Flush()
	}
	s, err := j.grader.GradeSubmission(ctx, submission, printRow)
	if err != nil {
		return err
	}
	if s.IsToolMissing() {
		return s.Err
	}
	if compileErr, ok := errors.AsType[*toolchain.CompileError](s.Err); ok {
		j.Stderr.Write(compileErr.FormatExcerpt())
	}

	out := j.out.Str(formatNotes(s.Notes))
	if s.HasMark {
		out.Printf("%s %d/%d\n", s.Verdict, s.CountPassed(), len(names))
	} else {
		out.Printf("%s; stopped at the first failing test, so there is no score\n", s.Verdict)
	}
	for _, line := range s.Cause {
		out.Str(line).Byte('\n')
	}
	if s.AnswerMap != nil {
		out.Byte('\n').WriteExcerpt(s.AnswerMap, len(s.AnswerMap)).Byte('\n')
	}
	if s.FailingTest != nil {
		j.writeNextSteps(out, s, lastRowTime.Sub(firstFailureTime))
	}
	return j.commitScore(s)
}

// writeNextSteps ends the report of a failed test. elapsedTime is the duration of the tests after it.
func (j *judgeRun) writeNextSteps(out *text.Buffer, s *grade.Score, elapsedTime time.Duration) {
	const failFastHintThreshold = 3 * time.Second
	if s.Cause == nil {
		out.Str("No cause was found.\n")
	}
	if *j.testsPath != "" {
		out.Str(j.grader.Oracle.DescribeViolation(s.FindFirstFailure().Test))
	}
	if elapsedTime > failFastHintThreshold {
		out.Printf("Add --fail-fast to skip the tests after the first failure, which took %.0fs.\n",
			elapsedTime.Seconds())
	}
	if *j.savePath == "" {
		out.Str("Add --save FILE to write the failing input to a file.\n")
	}
	// stress does not minimize a TLE or an MLE, so it would only repeat this report.
	isMinimizable := func(o *judge.Outcome) bool { return o.HasFailed() && !o.Verdict.IsResourceLimit() }
	switch index := slices.IndexFunc(s.Outcomes, isMinimizable); {
	case index < 0:
	case *j.testsPath == "":
		out.Printf("To find a small input that fails:\n%s\n", j.formatStressCommand())
	default:
		out.Printf("To minimize a failing input:\n%s\n", j.formatStressCommand("--input", s.Outcomes[index].Test.Name))
	}
}

func (j *judgeRun) gradeSubmissions(ctx context.Context, submissions []grade.Submission) error {
	names := []string{"program"}
	for _, s := range submissions {
		names = append(names, s.Name)
	}
	table := grade.NewTable(j.grader.Tests, names)
	tableOut := &j.out
	if *j.isJSON || *j.isCSV {
		tableOut = &text.Output{Writer: io.Discard}
	}
	if *j.isCSV {
		j.out.Bytes(grade.EncodeCSVHeader())
		if *j.outputPath != "" && *j.outputPath != "-" && j.terminal != nil {
			tableOut.Writer = j.terminal
		}
	}
	if *j.testsPath != "" {
		tableOut.Str(table.FormatLegend()).Byte('\n')
	}
	tableOut.Str(table.FormatHeader())
	if err := cmp.Or(j.out.Flush(), tableOut.Flush()); err != nil {
		return err
	}

	var causes string
	var gradedCount, ungradedCount int
	isFirstFailure := make(map[*judge.Test]bool) // the first failing test of each submission
	showProgress := func() { j.ShowStatus(fmt.Sprintf("judged %d of %d", gradedCount, len(submissions))) }
	showProgress()
	err := j.grader.GradeAll(ctx, submissions, func(s *grade.Score) error {
		causes += table.FormatCauseRow(s)
		gradedCount++
		if !s.HasMark {
			ungradedCount++
		}
		if failure := s.FindFirstFailure(); failure != nil {
			isFirstFailure[failure.Test] = true
		}
		j.ShowStatus("")
		defer showProgress()
		if s.IsToolMissing() {
			fmt.Fprintln(j.Stderr, s.Err)
			j.status = exitCouldNotRun
		}
		tableOut.Str(table.FormatScoreRow(s))
		switch {
		case *j.isJSON:
			j.out.Bytes(s.EncodeJSON(len(j.grader.Tests)))
		case *j.isCSV:
			j.out.Bytes(s.EncodeCSV(len(j.grader.Tests)))
		}
		return cmp.Or(tableOut.Flush(), j.commitScore(s))
	})
	j.ShowStatus("")
	for _, test := range j.grader.Tests {
		if isFirstFailure[test] {
			fmt.Fprint(j.Stderr, j.grader.Oracle.DescribeViolation(test))
		}
	}
	if ungradedCount > 0 {
		causes += fmt.Sprintf("\nNo mark for %d of %d. Please check these by hand.\n", ungradedCount, len(submissions))
	}
	if err == nil && causes != "" {
		tableOut.Byte('\n').Str(causes)
	}
	return cmp.Or(err, tableOut.Flush())
}

// commitScore records the verdict of s in the exit status, flushes the report, and saves any failing input.
func (j *judgeRun) commitScore(s *grade.Score) error {
	if s.Verdict != judge.Accepted {
		j.status = max(j.status, exitFailure)
	}
	return cmp.Or(j.out.Flush(), j.saveFile.saveInput(s.FailingTest))
}
