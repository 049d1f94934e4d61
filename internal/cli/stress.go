package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"knightpath/internal/fswalk"
	"knightpath/internal/judge"
	"knightpath/internal/judge/stress"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/text"
)

// Stress searches for an input on which a program fails.
var Stress = &Command{
	Name:             "stress",
	Summary:          "find a small failing input for a program",
	Run:              runStress,
	isJudgingCommand: true,
	Help: `Usage: knightpath stress knight|rescue|hdu [flags] SOURCE
       knightpath stress knight|rescue|hdu [flags] -- COMMAND [ARG...]

Builds SOURCE (C, C++, Python, Java or Go), or takes COMMAND without a shell,
and runs it on files that satisfy the statement: a board for each rule, the
samples, the worst cases, and random files. At the first failure it minimizes
the input, reports the cause if it can verify one, and explains the answer.

  --for T           the search duration (default 10s); fixed files always run,
                    and minimization takes up to 10s more
  --seed S          the same seed gives the same files (default: random)
` + limitsHelp + `  --input FILE      test and minimize only this file (not with --for or --seed)
  --save FILE       write the failing input to FILE, overwriting it;
                    - is standard output

Examples:
  knightpath stress knight sol.cpp
  knightpath stress rescue --for 1m --time-limit 5s -- python3 rescue.py
  knightpath stress hdu --input big.in --save small.in Main.java

Exit status: 0 nothing found, 1 a failure, 2 could not run or was interrupted.
`,
}

type stressRun struct {
	*programRun
	duration  *time.Duration
	seed      *uint64
	inputPath *string
}

func runStress(env *Env, args []string) error {
	s := &stressRun{programRun: newProgramRun(env)}
	s.duration = s.defineDuration("for", 10*time.Second)
	s.seed = s.defineSeed()
	s.inputPath = s.definePath("input")
	switch err := s.parse(args); {
	case err != nil:
		return err
	case len(s.positionalArgs) > 1 || slices.ContainsFunc(s.positionalArgs, fswalk.IsDir):
		return newUsageError("stress tests one source; judge takes several, or a directory")
	case *s.inputPath != "" && s.isAnyFlagSet("seed", "for"):
		return newUsageError("--input tests one file, so --seed and --for do not apply")
	case env.isSameFile(*s.savePath, *s.inputPath):
		return newUsageError("--save would overwrite the --input file %s", text.Escape(*s.inputPath))
	case env.isSameFile(*s.savePath, s.getOperands()...):
		return newUsageError("--save would overwrite the program %s", text.Escape(*s.savePath))
	}
	return runInTempDir(s.run)
}

func (s *stressRun) run(ctx context.Context, dir string) error {
	if *s.savePath != "" {
		var err error
		s.saveFile, err = s.openOutput(*s.savePath)
		if err != nil {
			return err
		}
		defer s.saveFile.discard()
	}
	r := toolchain.NewRunner(dir)
	defer r.Close()
	program, err := s.buildProgram(ctx, r)
	if err != nil {
		return err
	}
	s.printf("%s", formatNotes(program.ListNotes())) // a write error recurs in the final report

	j := &judge.Judge{Oracle: s.newOracle(s.puzzle), Runner: r, Program: program}
	search := &stress.Search{Judge: j, OnStatus: s.ShowStatus}
	failure, err := s.findFailure(ctx, search, dir)
	var notes string
	if failure == nil && err == nil {
		if *s.inputPath == "" {
			notes, err = search.CheckOversizeInput(ctx, *s.seed)
		}
		notes = search.CheckUndefinedBehavior(ctx) + notes
	}
	s.ShowStatus("")
	switch {
	case ctx.Err() != nil && failure == nil:
		return fmt.Errorf("knightpath stress: interrupted after %v", search.Passed)
	case err != nil:
		return err
	case failure != nil:
		s.status = exitFailure
		return s.reportFailure(failure)
	}
	inputFlag := s.getInputFlag()
	return s.printf("no failure found: %v (%s %s)\n%s\n%s",
		search.Passed, inputFlag[0], text.Escape(inputFlag[1]), search.FormatUsage(), notes)
}

func (s *stressRun) buildProgram(ctx context.Context, r *toolchain.Runner) (*toolchain.Program, error) {
	submission, err := s.readSubmission(s.getOperands()[0])
	if err != nil {
		return nil, err
	}
	program, err := submission.Build(ctx, r, s.newPolicy())
	if compileErr, ok := errors.AsType[*toolchain.CompileError](err); ok {
		return nil, fmt.Errorf("%sCE (compile error): %w", compileErr.FormatExcerpt(), err)
	}
	return program, err
}

func (s *stressRun) findFailure(ctx context.Context, search *stress.Search, dir string) (*stress.Failure, error) {
	if *s.inputPath == "" {
		return search.RunGenerated(ctx, *s.seed, *s.duration)
	}
	path, err := s.spoolInput(ctx, *s.inputPath, dir)
	if err != nil {
		return nil, err
	}
	return search.RunInput(ctx, getDisplayName(*s.inputPath), path, func(line string) { s.printf("%s\n", line) })
}

// getInputFlag returns the flag that selects the inputs, --input or --seed, and its value.
func (s *stressRun) getInputFlag() []string {
	if *s.inputPath != "" {
		return []string{"--input", *s.inputPath}
	}
	return []string{"--seed", strconv.FormatUint(*s.seed, 10)}
}

// reportFailure prints and saves failure. It is fast, so it runs even after an interrupt.
func (s *stressRun) reportFailure(failure *stress.Failure) error {
	flags := s.getInputFlag()
	if s.isAnyFlagSet("for") {
		flags = append(flags, "--for", s.duration.String())
	}
	savePath := "failing.in"
	if s.isSameFile(savePath, *s.inputPath) {
		savePath = "smaller.in"
	}
	rerunCommands := stress.RerunCommands{
		Repeat: s.formatStressCommand(flags...),
		Save:   s.formatStressCommand(slices.Concat(flags, []string{"--save", savePath})...),
	}

	var saveErr error
	if failure.Test.Input != nil {
		saveErr = s.saveFile.saveInput(failure.Test)
	}
	if saveErr == nil {
		rerunCommands.Saved = *s.savePath
	}
	return errors.Join(s.printf("%s", failure.FormatReport(rerunCommands)), saveErr)
}
