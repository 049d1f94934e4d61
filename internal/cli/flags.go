package cli

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// A usageError reports an invalid command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func newUsageError(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// A flagSet accepts flags after positional arguments too. Its errors quote each flag as it was written.
type flagSet struct {
	flag.FlagSet
	positionalArgs []string // the arguments that are not flags, before any "--"
	commandArgs    []string // the arguments after "--"
	setFlagNames   []string // the flags on the command line
}

// parse returns flag.ErrHelp or a usageError.
func (f *flagSet) parse(args []string) error {
	if i := slices.Index(args, "--"); i >= 0 {
		f.commandArgs = args[i+1:]
		args = args[:i]
	}
	for i := 0; i < len(args); i++ {
		flagText, value, hasValue := strings.Cut(args[i], "=")
		name := strings.TrimPrefix(strings.TrimPrefix(flagText, "-"), "-")
		isFlag := len(args[i]) > 1 && args[i][0] == '-'
		switch {
		case isFlag && (name == "h" || name == "help"):
			return flag.ErrHelp
		case !isFlag, f.Lookup(name) == nil && fileExists(args[i]): // as when a shell expands *.cpp
			f.positionalArgs = append(f.positionalArgs, args[i])
			continue
		case f.Lookup(name) == nil:
			return newUsageError("unknown flag %s", text.Escape(flagText))
		case hasValue:
		case isBoolFlag(f.Lookup(name)):
			value = "true"
		case i == len(args)-1:
			return newUsageError("%s needs a value", flagText)
		default:
			i++
			value = args[i]
		}
		if err := f.Set(name, value); err != nil {
			return newUsageError("invalid value %q for %s: %v", value, flagText, err)
		}
		f.setFlagNames = append(f.setFlagNames, name)
	}
	return nil
}

func fileExists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isBoolFlag(f *flag.Flag) bool {
	_, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok
}

func (f *flagSet) getOperands() []string { return slices.Concat(f.positionalArgs, f.commandArgs) }

// getInputPaths returns the files that the arguments name, or "-" if there are none.
func (f *flagSet) getInputPaths() []string {
	if len(f.getOperands()) == 0 {
		return []string{"-"}
	}
	return expandGlobs(f.getOperands())
}

// expandGlobs replaces each pattern in names with its matches, if any, on Windows, where the shell does not.
func expandGlobs(names []string) []string {
	if runtime.GOOS != "windows" {
		return names
	}
	var expandedNames []string
	for _, name := range names {
		var matches []string
		if strings.ContainsAny(name, "*?") {
			matches, _ = filepath.Glob(convertWindowsPattern(name)) // the pattern is always valid
		}
		if matches == nil {
			matches = []string{name}
		}
		expandedNames = append(expandedNames, matches...)
	}
	return expandedNames
}

// convertWindowsPattern converts a case-insensitive pattern, in which [ is literal, to filepath.Glob syntax.
func convertWindowsPattern(pattern string) string {
	componentStart := strings.LastIndexAny(pattern[:strings.IndexAny(pattern, "*?")], `/\:`) + 1
	glob := strings.ReplaceAll(pattern[:componentStart], "[", "[[]")
	for _, c := range pattern[componentStart:] {
		lowerChar := unicode.ToLower(c)
		upperChar := unicode.ToUpper(c)
		if c == '[' || lowerChar != upperChar {
			glob += "[" + string(lowerChar) + string(upperChar) + "]"
		} else {
			glob += string(c)
		}
	}
	return glob
}

func (f *flagSet) isAnyFlagSet(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.setFlagNames, name) })
}

// define defines a flag whose default is value. If parse rejects its argument, the error includes expected.
func (f *flagSet) define[T any](name string, value T, expected string, parse func(string) (T, bool)) *T {
	f.Func(name, "", func(arg string) error {
		parsedValue, isValid := parse(arg)
		if !isValid {
			return errors.New("expected " + expected)
		}
		value = parsedValue
		return nil
	})
	return &value
}

func (f *flagSet) defineInt(name string, value, minValue int) *int {
	return f.define(name, value, fmt.Sprint("an integer of at least ", minValue), func(arg string) (int, bool) {
		n, err := strconv.Atoi(arg)
		return n, err == nil && n >= minValue
	})
}

// defineSeed defines --seed, whose default is random.
func (f *flagSet) defineSeed() *uint64 {
	return f.define("seed", rand.Uint64N(1e9), "an integer of at least 0", func(arg string) (uint64, bool) {
		seed, err := strconv.ParseUint(arg, 10, 64)
		return seed, err == nil
	})
}

func (f *flagSet) defineDuration(name string, value time.Duration) *time.Duration {
	const expected = "a positive duration with a unit, such as 10s or 500ms"
	return f.define(name, value, expected, func(arg string) (time.Duration, bool) {
		d, err := time.ParseDuration(arg)
		return d, err == nil && d > 0
	})
}

// definePath defines a flag for a path. It rejects an empty path, such as the value of an unset shell variable.
func (f *flagSet) definePath(name string) *string {
	return f.define(name, "", "a non-empty path", func(arg string) (string, bool) { return arg, arg != "" })
}

// defineFormat defines --format, which is nil if not given.
func (f *flagSet) defineFormat(puzzles []*board.Puzzle) **board.Puzzle {
	return f.define("format", nil, "one of "+joinNames(puzzles, getPuzzleName), func(arg string) (*board.Puzzle, bool) {
		return findByName(arg, puzzles, getPuzzleName)
	})
}

// consumePuzzle removes the first positional argument, and returns the puzzle of that name.
func (f *flagSet) consumePuzzle(puzzles []*board.Puzzle) (*board.Puzzle, error) {
	if len(f.positionalArgs) == 0 {
		return nil, newUsageError("expected a puzzle: %s", joinNames(puzzles, getPuzzleName))
	}
	name := f.positionalArgs[0]
	f.positionalArgs = f.positionalArgs[1:]
	p, ok := findByName(name, puzzles, getPuzzleName)
	if !ok {
		return nil, newUsageError("unknown puzzle %q; expected one of %s", name, joinNames(puzzles, getPuzzleName))
	}
	return p, nil
}

func getPuzzleName(p *board.Puzzle) string { return p.Name }
func getCommandName(c *Command) string     { return c.Name }
func getKindName(k board.Kind) string      { return k.Name }

func findByName[T any](name string, choices []T, getName func(T) string) (match T, ok bool) {
	for _, choice := range choices {
		if getName(choice) == name {
			return choice, true
		}
	}
	return match, false
}

func joinNames[T any](choices []T, getName func(T) string) string {
	var names []string
	for _, choice := range choices {
		names = append(names, getName(choice))
	}
	return strings.Join(names, ", ")
}
