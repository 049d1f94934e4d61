package cli

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"unicode"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

const version = "0.5.0"

// formatVersion returns version, followed by the commit hash if settings contains vcs.revision.
func formatVersion(settings []debug.BuildSetting) string {
	for _, setting := range settings {
		if setting.Key == "vcs.revision" {
			return fmt.Sprintf("%s (commit %.7s)", version, setting.Value)
		}
	}
	return version
}

// errVersion signals --version, as flag.ErrHelp does --help.
var errVersion = errors.New("version requested")

// MainHelp is the help text of the default command.
const MainHelp = `knightpath solves the knight puzzle (Luogu P3930) and the rescue puzzle
(OpenJudge 4116, HDU 1242), and finds out why another solution is wrong.

Usage:
  knightpath [--format F] [FILE...]   print one answer for each case
{commands}
Each command has its own --help. With no FILE, or with -, input is read from
standard input. Each board's size line determines its puzzle.

  --format F     knight, rescue or hdu: reject boards of the other puzzle;
                 hdu also prints that judge's message instead of Impossible
  --output FILE  write to FILE; after an error it is left unchanged
  --version      print the version

Examples:
  knightpath input.txt
  knightpath --format hdu a.in b.in
  knightpath judge knight sol.cpp
  knightpath stress knight sol.cpp
  knightpath explain --case 2 input.txt

Exit status: 0 done, 1 bad input or a failed read or write, 2 wrong usage.
`

// SolveArgs holds the parsed arguments of the default command.
type SolveArgs struct {
	Inputs []string
	Format *board.Puzzle // or nil for any
	Output string
}

// ParseSolveArgs parses the default command's args. A mistyped or misplaced subcommand in them is an error.
func (env *Env) ParseSolveArgs(args []string) (SolveArgs, error) {
	var f flagSet
	formatPuzzle := f.defineFormat(env.Puzzles)
	outputPath := f.definePath("output")
	showVersion := f.Bool("version", false, "")
	if err := f.parse(args); err != nil {
		return SolveArgs{}, err
	}
	if *showVersion {
		return SolveArgs{}, errVersion
	}
	for _, arg := range f.positionalArgs {
		if _, isCommand := findByName(arg, env.Commands[1:], getCommandName); isCommand {
			return SolveArgs{}, newUsageError("the command %s must come first; for a file of that name write ./%[1]s",
				arg)
		}
	}
	inputPaths := f.getInputPaths()
	couldBeCommand := strings.TrimFunc(inputPaths[0], unicode.IsLetter) == ""
	if couldBeCommand && !fileExists(inputPaths[0]) {
		return SolveArgs{}, fmt.Errorf("%s: cannot open: no such file, and no such command; the commands are %s",
			text.Escape(inputPaths[0]), joinNames(env.Commands[1:], getCommandName))
	}
	return SolveArgs{Inputs: inputPaths, Format: *formatPuzzle, Output: *outputPath}, nil
}
