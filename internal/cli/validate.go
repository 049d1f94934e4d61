package cli

import (
	"context"
	"fmt"

	"knightpath/internal/judge"
)

// Validate checks files against the statement.
var Validate = &Command{
	Name:    "validate",
	Summary: "check an input file against the statement",
	Run:     runValidate,
	Help: `Usage: knightpath validate [--format F] [--icpc] [FILE | DIR]...

Checks files against the statement's limits and exact format, and lists each
violation with its position on standard error. A DIR is searched recursively for
.in files.

  --format F   knight, rescue or hdu; by default the first board decides, and a
               grid with no case count before it means hdu
  --icpc       exit with 42 or 43, as an ICPC input validator does

Example:
  knightpath validate --format knight tests

Exit status: 0 valid, 1 not valid, 2 wrong usage.
`,
}

const (
	exitICPCValid   Status = 42
	exitICPCInvalid Status = 43

	maxViolationsPerFile = 50
)

func runValidate(env *Env, args []string) error {
	var f flagSet
	formatPuzzle := f.defineFormat(env.Puzzles)
	isICPC := f.Bool("icpc", false, "")
	if err := f.parse(args); err != nil {
		return err
	}
	invalidStatus := exitFailure
	if *isICPC {
		env.status, invalidStatus = exitICPCValid, exitICPCInvalid
	}
	reportInvalid := func(message string) {
		fmt.Fprint(env.Stderr, message)
		env.status = invalidStatus
	}

	var inputPaths []string
	for _, name := range f.getInputPaths() {
		paths, err := judge.FindInputs(context.Background(), name)
		if err != nil {
			reportInvalid(fmt.Sprintln(err))
		}
		inputPaths = append(inputPaths, paths...)
	}
	files := env.OpenInputs(*formatPuzzle, inputPaths)
	defer files.Close()
	for range inputPaths {
		reader, err := files.OpenNext()
		if err != nil {
			reportInvalid(fmt.Sprintln(err))
			continue
		}
		if report := reader.Validate(maxViolationsPerFile); len(report.Violations) > 0 {
			reportInvalid(report.String())
		} else if err := env.printf("%v", report); err != nil {
			return err
		}
	}
	return nil
}
