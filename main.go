// Knightpath solves the knight puzzle (Luogu P3930) and the rescue puzzle
// (OpenJudge 4116, HDU 1242) from input files, explains its answers, and tests
// other solutions. Run it with --help, or see README.md.
package main

import (
	"io"
	"os"

	"knightpath/internal/cli"
)

// commands lists the subcommands in help order. The first is the default.
var commands = []*cli.Command{
	solveCommand,
	cli.Judge,
	cli.Stress,
	cli.Check,
	cli.Explain,
	cli.Gen,
	cli.Validate,
}

func main() {
	os.Exit(runCommandLine(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// runCommandLine executes the command line args and returns the exit status.
func runCommandLine(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	env := &cli.Env{
		Stdin:    stdin,
		Stdout:   stdout,
		Stderr:   stderr,
		Commands: commands,
		Puzzles:  puzzles,
	}
	return int(env.Run(args))
}
