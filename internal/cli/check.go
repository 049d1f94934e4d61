package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"knightpath/internal/judge"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// Check compares output files with the expected answers.
var Check = &Command{
	Name:             "check",
	Summary:          "compare output with the expected answers",
	Run:              runCheck,
	isJudgingCommand: true,
	Help: `Usage: knightpath check [--format F] IN OUT
       knightpath check [--format F] DIR

Compares OUT with the expected answers for IN, as the judge would, and explains
the first wrong case. Either may be - for standard input. Given DIR, it checks
each .in file, recursively, against the .out or .ans file of the same name.

  --format F   knight, rescue or hdu, as for solving

Examples:
  knightpath check 3.in mine.txt
  knightpath check tests

Exit status: 0 correct, 1 wrong, 2 could not check.
`,
}

type checkRun struct {
	*Env
	oracle         *judge.Oracle
	wrongFileCount int
}

func runCheck(env *Env, args []string) error {
	var f flagSet
	formatPuzzle := f.defineFormat(env.Puzzles)
	if err := f.parse(args); err != nil {
		return err
	}
	c := &checkRun{Env: env, oracle: env.newOracle(*formatPuzzle)}
	names := f.getOperands()
	switch {
	case len(names) == 1 && !isFileOrStdin(names[0]):
		return runInTempDir(func(ctx context.Context, _ string) error { return c.checkDirectory(ctx, names[0]) })
	case len(names) != 2:
		return newUsageError("expected an input file and an output file, or one directory; got %q", names)
	case names[0] == "-" && names[1] == "-":
		return newUsageError("IN and OUT are both -; only one can be standard input")
	}
	return runInTempDir(func(ctx context.Context, dir string) error {
		return c.checkPair(ctx, dir, names[0], names[1])
	})
}

func isFileOrStdin(name string) bool {
	info, err := os.Stat(name)
	return name == "-" || err == nil && !info.IsDir()
}

func (c *checkRun) checkPair(ctx context.Context, dir, inputName, outputName string) error {
	inputPath, err := c.spoolInput(ctx, inputName, dir)
	if err != nil {
		return err
	}
	test, err := c.oracle.LoadTest(ctx, getDisplayName(inputName), inputPath)
	if err != nil {
		return err
	}
	outputPath, err := c.spoolInput(ctx, outputName, dir)
	if err != nil {
		return err
	}
	return c.checkOutput(ctx, test, getDisplayName(outputName), outputPath, "")
}

// checkDirectory continues after a file that it cannot check. A wrong answer takes precedence in the exit status.
func (c *checkRun) checkDirectory(ctx context.Context, dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return text.NewFileError(dir, "open", err)
	}
	inputPaths, err := judge.FindInputs(ctx, dir)
	if err != nil {
		return err
	}
	correctCount, uncheckedCount := 0, 0
	for _, inputPath := range inputPaths {
		previousWrongCount := c.wrongFileCount
		err := c.checkAnswerFiles(ctx, inputPath)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			fmt.Fprintln(c.Stderr, err)
			uncheckedCount++
		case c.wrongFileCount == previousWrongCount:
			correctCount++
		}
	}
	if c.wrongFileCount == 0 && uncheckedCount > 0 {
		c.status = exitCouldNotRun
	}
	return c.printf("%s: %d correct, %d wrong, %d not checked\n", text.FormatCount(len(inputPaths), "file"),
		correctCount, len(inputPaths)-correctCount-uncheckedCount, uncheckedCount)
}

func (c *checkRun) checkAnswerFiles(ctx context.Context, inputPath string) error {
	answerPaths := judge.FindAnswerFiles(inputPath)
	if answerPaths == nil {
		return errors.New(text.Escape(inputPath) + ": no .out or .ans file of the same name")
	}
	test, err := c.oracle.LoadTest(ctx, inputPath, inputPath)
	if err != nil {
		return err
	}
	for _, answerPath := range answerPaths {
		if err := c.checkOutput(ctx, test, answerPath, answerPath, text.Escape(answerPath)+": "); err != nil {
			return err
		}
	}
	return nil
}

// checkOutput compares the output file at path, labeled name in errors, with test, and prints prefix and the result.
// It explains only the first wrong output file.
func (c *checkRun) checkOutput(ctx context.Context, test *judge.Test, name, path, prefix string) error {
	diff, err := c.oracle.CheckFile(test, name, path)
	if err != nil {
		return err
	}
	if diff.Line == 0 {
		return c.printf("%scorrect, %s\n", prefix, text.FormatCount(diff.CaseCount, "case"))
	}
	c.status = exitFailure
	c.wrongFileCount++
	var explanation []byte
	if c.wrongFileCount == 1 {
		explanation = c.oracle.ExplainCase(ctx, test, diff)
	}
	if len(explanation) > 0 {
		explanation = fmt.Appendf(nil, "\n%s\n", explanation)
	}
	return c.printf("%s%v\n%s%[1]s%[4]s\n", prefix, diff, explanation, diff.FormatSummary())
}

func getDisplayName(name string) string {
	if name == "-" {
		return format.StdinName
	}
	return name
}
