package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"knightpath/internal/fswalk"
	"knightpath/internal/judge"
	"knightpath/internal/judge/grade"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/text"
)

// Judge scores programs on a test set.
var Judge = &Command{
	Name:             "judge",
	Summary:          "score a solution, or a whole class, on a test set",
	Run:              runJudge,
	isJudgingCommand: true,
	Help: `Usage: knightpath judge knight|rescue|hdu [flags] SOURCE...
       knightpath judge knight|rescue|hdu [flags] DIR
       knightpath judge knight|rescue|hdu [flags] -- COMMAND [ARG...]

Builds each SOURCE (C, C++, Python, Java or Go) as a judge would, or takes
COMMAND without a shell, runs it on every file of a test set, and says why it
fails. In a DIR, each source, directory or zip archive is one student's
submission. This is not a sandbox: a program can do whatever you can.

  --tests PATH      a .in file, or a directory to search recursively (default:
                    the 20 files of gen --suite --seed 1)
  --csv             a row for each program, for a spreadsheet; with --output, a
                    terminal shows the table too
  --json            one JSON object a line for each program
  --output FILE     write to FILE; after an error it is left unchanged
  --save FILE       write the failing input that the report describes to FILE
  --fail-fast       stop at the first failing test, and give its cause but no
                    score; like --save, this is for one program only
` + limitsHelp + `
Examples:
  knightpath judge knight sol.cpp
  knightpath judge rescue class --csv --output scores.csv
  knightpath judge hdu --tests big.in -- ./my-solution

Exit status: 0 all accepted, 1 some not, 2 could not run or was interrupted.
`,
}

type judgeRun struct {
	*programRun
	testsPath, outputPath *string
	isCSV, isJSON         *bool

	grader grade.Grader
	out    text.Output
}

func runJudge(env *Env, args []string) error {
	j := &judgeRun{programRun: newProgramRun(env)}
	j.testsPath = j.definePath("tests")
	j.outputPath = j.definePath("output")
	j.BoolVar(&j.grader.FailFast, "fail-fast", false, "")
	j.isCSV = j.Bool("csv", false, "")
	j.isJSON = j.Bool("json", false, "")
	if err := j.parse(args); err != nil {
		return err
	}
	j.grader.IsClass = len(j.positionalArgs) > 1 || slices.ContainsFunc(j.positionalArgs, fswalk.IsDir)
	switch {
	case *j.isCSV && *j.isJSON:
		return newUsageError("--csv and --json are mutually exclusive")
	case j.grader.IsClass && (j.grader.FailFast || *j.savePath != ""):
		return newUsageError("--fail-fast and --save apply to one program, and not to a class")
	case *j.savePath != "" && *j.savePath != "-" && filepath.Clean(*j.savePath) == filepath.Clean(*j.outputPath):
		return newUsageError("--save and --output name the same file")
	}
	return runInTempDir(j.run)
}

func (j *judgeRun) run(ctx context.Context, dir string) error {
	submissions, err := j.listSubmissions(ctx)
	if err != nil {
		return err
	}
	j.grader.Oracle = j.newOracle(j.puzzle)
	j.grader.Policy = j.newPolicy()
	j.grader.Runner = toolchain.NewRunner(dir)
	defer j.grader.Runner.Close()
	j.grader.Tests, err = j.loadTests(ctx, dir)
	if err != nil {
		return err
	}
	for flag, path := range map[string]string{"--output": *j.outputPath, "--save": *j.savePath} {
		if fswalk.IsRegularFile(path) && j.isSameFile(path, j.listInputFiles(ctx, submissions)...) {
			return newUsageError("%s would replace the input %s", flag, text.Escape(path))
		}
	}
	if *j.savePath != "" {
		j.saveFile, err = j.openOutput(*j.savePath)
		if err != nil {
			return err
		}
		defer j.saveFile.discard()
	}
	out, err := j.openOutput(cmp.Or(*j.outputPath, "-"))
	if err != nil {
		return err
	}
	defer out.discard()
	j.out.Writer = out
	if j.grader.IsClass || *j.isJSON || *j.isCSV {
		return out.commit(j.gradeSubmissions(ctx, submissions))
	}
	return out.commit(j.gradeSingleSubmission(ctx, &submissions[0]))
}

// listSubmissions fails if a source argument or its compiler is missing, but not for a source inside a directory.
func (j *judgeRun) listSubmissions(ctx context.Context) ([]grade.Submission, error) {
	if len(j.commandArgs) > 0 {
		s, err := j.readSubmission("")
		return []grade.Submission{s}, err
	}
	isOutput := func(path string) bool { return j.isSameFile(*j.outputPath, path) || isSameStream(path, j.Stdout) }
	var submissions []grade.Submission
	for _, name := range j.positionalArgs {
		if !fswalk.IsDir(name) {
			s, err := j.readSubmission(name)
			if err != nil {
				return nil, err
			}
			submissions = append(submissions, s)
			continue
		}
		classSubmissions, err := grade.ListClass(ctx, name, isOutput)
		switch {
		case err != nil:
			return nil, err
		case classSubmissions == nil && len(j.positionalArgs) == 1:
			return nil, fmt.Errorf("%s: the directory contains no submission; expected sources (%s) or subdirectories",
				text.Escape(name), toolchain.FormatExtensions())
		case classSubmissions == nil:
			submissions = append(submissions, grade.Submission{Name: name, Path: filepath.Clean(name)})
		}
		fmt.Fprint(j.Stderr, grade.DescribeNestedClass(ctx, classSubmissions))
		for _, s := range classSubmissions {
			if len(j.positionalArgs) > 1 {
				s.Name = filepath.Join(name, s.Name)
			}
			submissions = append(submissions, s)
		}
	}
	return submissions, nil
}

// listInputFiles returns the paths of the sources, zip archives, test inputs and answer files.
func (j *judgeRun) listInputFiles(ctx context.Context, submissions []grade.Submission) []string {
	names := j.getOperands()
	for _, s := range submissions {
		files, _ := fswalk.ListFiles(ctx, s.Path, fswalk.SkipLinks) // grading will report any error
		isIgnored := func(file string) bool { return !toolchain.IsProjectFile(file) && !grade.IsZip(file) }
		names = append(names, slices.DeleteFunc(files, isIgnored)...)
	}
	for _, test := range j.grader.Tests {
		if test.Path != "" {
			names = append(append(names, test.Name), judge.FindAnswerFiles(test.Name)...)
		}
	}
	return names
}

func (j *judgeRun) loadTests(ctx context.Context, dir string) ([]*judge.Test, error) {
	const suiteSeed = 1 // constant, so that scores are comparable across runs
	if *j.testsPath == "" {
		return j.grader.Oracle.GenerateTestSet(ctx, suiteSeed)
	}
	path, err := j.spoolInput(ctx, *j.testsPath, dir)
	if err != nil {
		return nil, err
	}
	return j.grader.Oracle.LoadTestSet(ctx, *j.testsPath, path, dir, j.Stderr)
}
