// Package cli implements the commands. Each has one file with its flags, its help text and its run function.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// A Command is a subcommand of knightpath.
type Command struct {
	Name    string // empty for the default command
	Summary string
	Help    string // formatHelp expands {commands} and {kinds} in it
	// Run returns any error for Env.Run to print. It records a failure that is not an error in Env.status.
	Run func(env *Env, args []string) error

	isJudgingCommand bool // exitFailure is reserved for a failed test, so an error gives exitCouldNotRun
}

// A Status is a process exit status.
type Status int

const (
	exitSuccess     Status = 0
	exitFailure     Status = 1
	exitUsage       Status = 2
	exitCouldNotRun Status = 2 // see Command.isJudgingCommand
)

// An Env holds the standard streams and the tables that commands use.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Commands       []*Command
	Puzzles        []*board.Puzzle

	status Status // the exit status, unless the command returns an error
	statusLine
}

// Run runs the command named by args[0], or else the default command, Commands[0].
func (env *Env) Run(args []string) Status {
	if len(args) > 0 && args[0] == "help" {
		args = slices.Concat(args[1:], []string{"--help"})
	}
	command := env.Commands[0]
	if len(args) > 0 {
		if namedCommand, ok := findByName(args[0], env.Commands[1:], getCommandName); ok {
			command, args = namedCommand, args[1:]
		}
	}
	if isTerminal(env.Stderr) {
		env.terminal = env.Stderr
	}
	err := command.Run(env, args)
	errorStatus := exitFailure
	switch {
	case err == flag.ErrHelp:
		err = env.printf("%s", env.formatHelp(command))
	case err == errVersion:
		info, _ := debug.ReadBuildInfo() // present in every module build
		err = env.printf("knightpath %s\n", formatVersion(info.Settings))
	case command.isJudgingCommand:
		errorStatus = exitCouldNotRun
	}
	commandName := strings.TrimSpace("knightpath " + command.Name)
	switch _, isUsageError := errors.AsType[usageError](err); {
	case err == nil:
		return env.status
	case isUsageError:
		fmt.Fprintf(env.Stderr, "%s: %v (see %[1]s --help)\n", commandName, err)
		return exitUsage
	case errors.Is(err, context.Canceled):
		err = fmt.Errorf("%s: interrupted", commandName)
	}
	fmt.Fprintln(env.Stderr, err)
	return errorStatus
}

func (env *Env) formatHelp(command *Command) string {
	var commands text.Buffer
	for _, c := range env.Commands[1:] {
		commands.Printf("  knightpath %-24s %s\n", c.Name+" ...", c.Summary)
	}
	return strings.NewReplacer("{commands}", string(commands), "{kinds}", env.formatKinds()).Replace(command.Help)
}

// OpenInputs returns a stream of the boards in the named files. A nil formatPuzzle accepts any format.
func (env *Env) OpenInputs(formatPuzzle *board.Puzzle, names []string) *format.FileStream {
	if slices.Contains(names, "-") && isTerminal(env.Stdin) {
		fmt.Fprintln(env.Stderr,
			"knightpath: reading boards from standard input; end with Ctrl-D (Ctrl-Z, Enter on Windows), or see --help")
	}
	return format.NewFileStream(format.Options{Puzzles: env.Puzzles, Format: formatPuzzle}, names, env.Stdin)
}

// newOracle returns an Oracle for formatPuzzle, or for all of env.Puzzles if it is nil.
func (env *Env) newOracle(formatPuzzle *board.Puzzle) *judge.Oracle {
	return &judge.Oracle{Options: format.Options{Puzzles: env.Puzzles, Format: formatPuzzle}, OnStatus: env.ShowStatus}
}

// newInterruptContext returns a context that a termination signal cancels, so that deferred cleanup runs.
func newInterruptContext() (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a write to a closed pipe then returns an error
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	return signal.NotifyContext(context.Background(), slices.DeleteFunc(signals, signal.Ignored)...) // e.g. nohup
}

// runInTempDir calls callback with a temporary directory, and removes it afterwards, even on an interrupt.
func runInTempDir(callback func(ctx context.Context, dir string) error) error {
	ctx, stop := newInterruptContext()
	defer stop()
	parentDir, err := filepath.Abs(os.TempDir()) // absolute, because programs run in other directories
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(parentDir, "knightpath-")
	if err != nil {
		return text.NewFileError(parentDir, "create a temporary directory", err)
	}
	defer os.RemoveAll(dir)
	return callback(ctx, dir)
}

// A statusLine is a terminal line that each update overwrites.
type statusLine struct {
	terminal       io.Writer // nil if standard error is not a terminal
	mutex          sync.Mutex
	width          int // length of the current text
	lastUpdateTime time.Time
}

// ShowStatus displays line, unless the current text is more recent than minInterval. An empty line erases the status.
func (s *statusLine) ShowStatus(line string) {
	const minInterval = 100 * time.Millisecond
	s.mutex.Lock()
	defer s.mutex.Unlock()
	isTooSoon := line != "" && s.width > 0 && time.Since(s.lastUpdateTime) < minInterval
	if s.terminal == nil || line == "" && s.width == 0 || isTooSoon {
		return
	}
	fmt.Fprintf(s.terminal, "\r%-*s\r", s.width, line)
	s.width = len(line)
	s.lastUpdateTime = time.Now()
}
