package diagnosis

// This file has the diagnostic rules for how a program reads its input and prints its output.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"knightpath/internal/judge"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/gen"
)

// diagnoseFileIO applies if the program uses a file instead of a standard stream.
func (d *Diagnosis) diagnoseFileIO() string {
	const streamRule = "a judge gives the program standard input and output only"
	o := d.getBaseline()
	if !isRejected(o) {
		return ""
	}
	switch line := d.judge.Program.FindFreopen(); {
	case line > 0:
		message := "freopen opens a file, but " + streamRule + "; remove it, or put it under #ifndef ONLINE_JUDGE"
		return toolchain.Diagnostic{File: d.judge.Program.Source.Name, Line: line, Text: message}.String()
	case o.ExceededOutput == process.Files:
		return "The program writes to a file until it exceeds the output limit, even on two small boards."
	case o.WroteFiles && len(o.Stdout) == 0 && o.Verdict == judge.WrongAnswer:
		return "The program prints nothing and writes to a file, but " + streamRule + "."
	}
	return ""
}

// A layout is an input format that a program may expect instead of the statement's.
type layout struct {
	hint                 string
	pattern, replacement string // convert a file with one case from the statement's format
}

func listLayouts(p *board.Puzzle) []layout {
	const lineBreakHint = "The program reads a line break as a cell or a row: skip the line break first. " +
		`scanf("%c") and getchar read line breaks, and so do getline and nextLine after a number.`
	const eofHint = "read cases until the end of the input."
	layouts := []layout{
		{"The program does not read the count line: the first line of a " + p.Name +
			" file is the number of cases.", `\A1\n`, ""},
		{"The program expects spaces between cells, but a row has no spaces.", `([^\d\s])`, "$1 "},
		{lineBreakHint, `\n([^\d])`, "$1"},
		{lineBreakHint, `([^\d])\n`, "$1"},
		{lineBreakHint, `(\d)\n([^\d])`, "$1$2"},
	}
	if !p.Statement.HasCaseCount {
		layouts[0] = layout{"The program expects a count line (the number of cases), but a " + p.Name +
			" file has none: " + eofHint, `\A`, "1\n"}
		hint := "The program expects a 0 after the last case, but there is none: " + eofHint
		layouts = append(layouts, layout{hint, `\z`, "0 0\n"})
	}
	if p.Shape == board.Rectangle {
		hint := "The program reads the size as M N, but it is N M: the rows, and then the columns."
		layouts = append(layouts, layout{hint, `(\d+) (\d+)`, "$2 $1"})
	}
	return layouts
}

// diagnoseInputLayout applies if the program passes several boards in another layout, but not in the statement's.
// Each board gets a file of its own, as the program may also read only one case.
func (d *Diagnosis) diagnoseInputLayout() string {
	const maxBoardCount = 4
	o := d.getBaseline()
	if isAccepted(o) { // the baseline may pass despite a wrong layout
		o = d.runBoards(gen.New(d.puzzle, 1).GenerateMixedFile(6)...)
	}
	if !isRejected(o) {
		return ""
	}
	// The failing board comes first, as it rules out most layouts in one run.
	boards := slices.Concat(o.Test.Boards[o.FindFailingCase():], o.Test.Boards[:o.FindFailingCase()])
	boards = boards[:min(len(boards), maxBoardCount)]
	j := divideTimeLimit(d.judge, probeTimeDivisor)
	if d.failure.Verdict == judge.TimeLimit && j.Program.IsExecutable() { // each layout may hang; no startup cost
		j = divideTimeLimit(j, baselineTimeDivisor)
	}
	layouts := listLayouts(d.puzzle)
	isAcceptedLayout := func(l layout) bool {
		return !slices.ContainsFunc(boards, func(b board.Board) bool {
			test, err := j.Oracle.NewTest(d.ctx, "input", []board.Board{b})
			test.Input = regexp.MustCompile(l.pattern).ReplaceAll(test.Input, []byte(l.replacement))
			return err != nil || !isAccepted(ignoreError(j.Run(d.ctx, test)))
		})
	}
	index := slices.IndexFunc(layouts, isAcceptedLayout)
	if index < 0 || d.findFailingIndex(boards) < 0 {
		return ""
	}
	return layouts[index].hint
}

// diagnoseInputFormat applies if the program passes the failed test's boards in the canonical format.
func (d *Diagnosis) diagnoseInputFormat() string {
	test := d.failure.Test
	if test.Boards == nil {
		return ""
	}
	boards := judge.NormalizeBoards(test.Boards...)
	if bytes.Equal(format.Encode(d.puzzle, boards), test.Input) || !isAccepted(d.runBoards(boards...)) {
		return ""
	}
	violation := d.judge.Oracle.FindViolation(test)
	if violation == nil || !isRejected(d.getRerun()) {
		return ""
	}
	return fmt.Sprint("The program passes on a normalized copy of this input, ",
		"so the cause is the input's formatting: ", violation)
}

// diagnoseExitStatus applies if a runtime error is not a crash.
func (d *Diagnosis) diagnoseExitStatus() string {
	if d.failure.Difference.Line == 0 && !d.failure.Crashed {
		return "In this file every answer is correct, but a judge also expects exit status 0: " +
			"end with return 0 or exit(0)."
	}
	return toolchain.DescribeEntryPointError(d.failure.Stderr)
}

// diagnoseOutputFormat applies if the output has the correct answers in another format, or has non-answer lines.
func (d *Diagnosis) diagnoseOutputFormat() string {
	o := d.failure
	if o.ExceededOutput == process.Stderr {
		return "The program prints too much to standard error: remove its debugging output."
	}
	expected := judge.SplitOutput(o.Test.Answers)
	actual := judge.SplitOutput(o.Stdout)
	if o.ExceededOutput != "" && len(actual) > 0 {
		actual = actual[:len(actual)-1] // the output limit truncated this line
	}
	stripWhitespace := func(lines []string) string { return strings.Join(strings.Fields(strings.Join(lines, "")), "") }
	switch {
	case stripWhitespace(actual) == stripWhitespace(expected) && o.ExceededOutput == "":
		return "The answers are correct, but the judge expects each answer alone on its line, " +
			"with no blank line or leading space."
	case len(actual) <= len(expected) && o.ExceededOutput != "":
		return ""
	case len(actual) < len(expected):
		return d.diagnoseEarlyExit(actual)
	case len(actual) > len(expected):
		return d.diagnoseExtraLines(expected, actual)
	case judge.IsAnswer(d.puzzle, o.Difference.Actual):
		return d.diagnoseOutputOrder(expected, actual)
	}
	return d.diagnoseNumberFormat()
}

// diagnoseEarlyExit applies if actual is a correct prefix, and the output stops after the same case in another file.
func (d *Diagnosis) diagnoseEarlyExit(actual []string) string {
	boards := d.failure.Test.Boards
	lastIndex := len(actual) - 1
	if lastIndex < 0 || d.failure.Difference.Line <= len(actual) || boards == nil {
		return ""
	}
	diff := d.runBoards(append(gen.ListSimplestBoards(d.puzzle), boards[lastIndex], boards[lastIndex+1])...).Difference
	switch {
	case diff.LineCount == 1 && diff.Line == 2:
		return "The program prints one answer and stops: it reads one case, but a file has several."
	case diff.Line == diff.CaseCount && actual[lastIndex] == d.puzzle.NoPath &&
		d.runBoards(boards[lastIndex+1]).Difference.LineCount == 1:
		return "The answers stop after a case with no path: " +
			"check for a return, break or exit that ends the loop over cases."
	}
	return ""
}

// diagnoseExtraLines applies if expected is a subsequence of actual, ignoring any prefix of a line.
func (d *Diagnosis) diagnoseExtraLines(expected, actual []string) string {
	const finding = "The program prints more lines than there are cases, with the correct answers among them: "
	unmatchedLines := expected
	for _, line := range actual {
		if len(unmatchedLines) > 0 && strings.HasSuffix(line, unmatchedLines[0]) {
			unmatchedLines = unmatchedLines[1:]
		}
	}
	if len(unmatchedLines) > 0 {
		return ""
	}
	textIndex := slices.IndexFunc(actual, func(s string) bool { return s != "" && !judge.IsAnswer(d.puzzle, s) })
	hasTrailingLines := func(diff judge.Difference) bool { return diff.Line > diff.CaseCount }
	switch {
	case textIndex >= 0:
		return finding + "the judge expects no other text, such as " + judge.FormatLine(actual[textIndex]) + "."
	case hasTrailingLines(d.getBaseline().Difference) && hasTrailingLines(d.failure.Difference) &&
		!d.puzzle.Statement.HasCaseCount:
		return "In this file every answer is correct, but more lines follow than there are cases: " +
			"make the program stop at the end of the input."
	}
	return finding + "check for numbers printed for debugging, or a case that prints twice."
}

// diagnoseOutputOrder applies if actual is a permutation of expected, and the failing case passes when it is last.
func (d *Diagnosis) diagnoseOutputOrder(expected, actual []string) string {
	slices.Sort(expected)
	slices.Sort(actual)
	boards := d.failure.Test.Boards
	if !slices.Equal(expected, actual) || boards == nil ||
		!isAccepted(d.runBoards(boards[:d.failure.FindFailingCase()+1]...)) {
		return ""
	}
	return "The correct answers come in the wrong order: check for two output streams with separate buffers, " +
		"such as cout and printf after sync_with_stdio(false)."
}

// diagnoseNumberFormat applies if the wrong line contains the correct number, but is not an answer.
func (d *Diagnosis) diagnoseNumberFormat() string {
	diff := d.failure.Difference
	value, err := strconv.ParseFloat(diff.Actual, 64)
	switch {
	case err == nil && fmt.Sprint(value) == diff.Expected:
		return fmt.Sprintf("The program prints %s, which is not an integer; the judge expects %s.",
			diff.Actual, diff.Expected)
	case strings.Contains(diff.Actual, diff.Expected) && isRejected(d.getBaseline()) && err != nil:
		return fmt.Sprintf("The program prints %s, with a prompt, a label or other text; "+
			"the judge expects the answer alone.", judge.FormatLine(diff.Actual))
	}
	return ""
}
