package cli

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"knightpath/internal/fswalk"
	"knightpath/internal/judge/grade"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// A programRun holds the state common to stress and judge: a puzzle, limits, --save, and sources or a command.
type programRun struct {
	*Env
	flagSet
	timeLimit   *time.Duration
	memoryLimit *process.Bytes
	savePath    *string
	puzzle      *board.Puzzle
	saveFile    *outputFile // nil without --save
}

const limitsHelp = `  --time-limit T    for each file (default 3s for knight, 1s for the others)
  --memory-limit M  such as 64MB (default 512MB for knight, 64MB for rescue, 32MB
                    for hdu); on rescue and hdu, Java and Python get more of both
`

func newProgramRun(env *Env) *programRun {
	p := &programRun{Env: env}
	p.savePath = p.definePath("save")
	p.timeLimit = p.defineDuration("time-limit", 0)
	p.memoryLimit = p.define("memory-limit", 0, "a size from 1MB to 1024GB with a unit, such as 64MB or 1GB",
		parseMemory)
	return p
}

func parseMemory(arg string) (process.Bytes, bool) {
	const maxMemory = 1 << 20 * process.MB
	unitSizes := map[string]float64{
		"K": 1 << 10, "KB": 1 << 10, "KIB": 1 << 10,
		"M": 1 << 20, "MB": 1 << 20, "MIB": 1 << 20,
		"G": 1 << 30, "GB": 1 << 30, "GIB": 1 << 30,
	}
	unit := strings.TrimLeft(arg, "0123456789.")
	amount, err := strconv.ParseFloat(strings.TrimSuffix(arg, unit), 64)
	amount *= unitSizes[strings.ToUpper(strings.TrimSpace(unit))]
	return process.Bytes(amount), err == nil && float64(process.MB) <= amount && amount <= float64(maxMemory)
}

// parse stores the sources and directories in p.positionalArgs, or the command in p.commandArgs.
func (p *programRun) parse(args []string) error {
	err := p.flagSet.parse(args)
	isSourceOrDir := func(arg string) bool { return toolchain.IsSource(arg) || fswalk.IsDir(arg) }
	if err != nil && (len(p.positionalArgs) < 2 || p.commandArgs != nil || isSourceOrDir(p.positionalArgs[1])) {
		return err // otherwise the flag belongs to a command that lacks "--", which is reported below
	}
	p.puzzle, err = p.consumePuzzle(p.Puzzles)
	if err != nil {
		return err
	}
	p.positionalArgs = expandGlobs(p.positionalArgs)
	invalidIndex := slices.IndexFunc(p.positionalArgs, func(arg string) bool { return !isSourceOrDir(arg) })
	switch {
	case len(p.positionalArgs) > 0 && len(p.commandArgs) > 0:
		return newUsageError("unexpected argument %q before --; a flag takes one value", p.positionalArgs[0])
	case invalidIndex >= 0 && grade.IsZip(p.positionalArgs[invalidIndex]):
		return newUsageError("%s is a zip archive; if it holds a class, extract it and pass the directory; "+
			"if it is one submission, pass its parent directory", text.Escape(p.positionalArgs[invalidIndex]))
	case invalidIndex >= 0:
		return newUsageError("%s is not a source file (%s); expected -- before a command; to judge a class, "+
			"pass its directory", text.Escape(p.positionalArgs[invalidIndex]), toolchain.FormatExtensions())
	case len(p.positionalArgs) == 0 && len(p.commandArgs) == 0:
		return newUsageError("expected a source file, or -- and then the command that runs your program")
	}
	return nil
}

func (p *programRun) newPolicy() toolchain.Policy {
	statement := p.puzzle.Statement
	memory := process.Bytes(statement.MemoryMB) * process.MB
	return toolchain.Policy{
		JudgeLimits:           process.Limits{Time: statement.TimeLimit, Memory: memory},
		HasRuntimeAllowance:   statement.HasRuntimeAllowance,
		RejectsOptimizePragma: statement.RejectsOptimizePragma,
		UserLimits:            process.Limits{Time: *p.timeLimit, Memory: *p.memoryLimit},
		Standards:             statement.Standards,
	}
}

// readSubmission returns the submission for p.commandArgs if there are any, and else for the source at path.
func (p *programRun) readSubmission(path string) (grade.Submission, error) {
	if len(p.commandArgs) > 0 {
		return grade.Submission{Name: quoteCommand(p.commandArgs), Command: p.commandArgs}, nil
	}
	source, err := toolchain.ReadSource(path)
	return grade.Submission{Name: path, Source: source}, err
}

func formatNotes(notes []string) (lines string) {
	for _, note := range notes {
		lines += "note: " + note + "\n"
	}
	return lines
}

// formatStressCommand returns a stress command line with the same program and limits, and the additional flags.
func (p *programRun) formatStressCommand(flags ...string) string {
	args := slices.Concat([]string{"knightpath", "stress", p.puzzle.Name}, flags)
	if p.isAnyFlagSet("time-limit") {
		args = append(args, "--time-limit", p.timeLimit.String())
	}
	switch {
	case *p.memoryLimit%process.MB != 0:
		args = append(args, "--memory-limit", fmt.Sprintf("%dKB", *p.memoryLimit>>10))
	case p.isAnyFlagSet("memory-limit"):
		args = append(args, "--memory-limit", fmt.Sprintf("%dMB", *p.memoryLimit/process.MB))
	}
	if len(p.commandArgs) > 0 {
		args = append(args, "--")
	}
	return quoteCommand(slices.Concat(args, p.getOperands()))
}

func quoteCommand(args []string) string { return text.QuoteCommand(runtime.GOOS, args) }
