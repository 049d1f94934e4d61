package toolchain

// This file detects, configures and checks the runtime that a command starts.

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"knightpath/internal/judge/process"
	"knightpath/internal/text"
)

// A managedRuntime is an interpreter or a virtual machine.
type managedRuntime struct {
	commandNames     []string // without a version number
	emptyProgramArgs []string // arguments that run an empty program
	// buildOptions returns the runtime options that enforce the limits of p. It is optional.
	buildOptions func(p *Program) []string

	// The allowance that a judge may add to its own limits.
	timeFactor, memoryFactor int
	extraMemory              process.Bytes
}

// NewProgram returns a user's command, under the limits of the language that it runs.
func NewProgram(command []string, policy Policy) *Program {
	runtime, runtimeIndex := findRuntime(command)
	p := newProgram(cmp.Or(runtime, findScriptRuntime(command)), policy)
	p.setCommand(command, runtime, runtimeIndex)
	return p
}

// The name of a program may come first, after a launcher and its options, or after a separator.
var (
	launcherNames     = strings.Fields("sh bash dash zsh cmd env exec time timeout nice taskset stdbuf uv run then do")
	commandSeparators = strings.Fields("&& || | &")
)

// findRuntime returns the runtime that args start and the index of its name, or nil.
func findRuntime(args []string) (*managedRuntime, int) {
	mayBeProgram := true
	for i, arg := range args {
		if !mayBeProgram {
			mayBeProgram = slices.Contains(commandSeparators, arg) || strings.HasSuffix(arg, ";")
			continue
		}
		name := normalizeProgramName(arg)
		for _, l := range languages {
			if l.runtime != nil && slices.Contains(l.runtime.commandNames, strings.TrimRight(name, "0123456789.")) {
				return l.runtime, i
			}
		}
		isOption := i > 0 && strings.IndexAny(arg, "-0123456789") == 0 || strings.Contains(arg, "=") || arg == "/c"
		mayBeProgram = isOption || slices.Contains(launcherNames, name) || strings.HasSuffix(arg, ";")
	}
	return nil, 0
}

func normalizeProgramName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

// findScriptRuntime is findRuntime for the lines that command passes to a shell, or has in its #! script.
func findScriptRuntime(command []string) *managedRuntime {
	lines := strings.Split(readShebangScript(command[0]), "\n")
	if slices.Contains(launcherNames, normalizeProgramName(command[0])) {
		lines = append(lines, strings.Join(command, " "))
	}
	for _, line := range lines {
		if runtime, _ := findRuntime(strings.Fields(line)); runtime != nil {
			return runtime
		}
	}
	return nil
}

// readShebangScript returns the start of the program name after its #!, or "" if it is not a script.
func readShebangScript(name string) string {
	path, _ := exec.LookPath(name)
	file, err := os.Open(cmp.Or(path, name))
	if err != nil {
		return ""
	}
	defer file.Close()
	prefix, _ := io.ReadAll(io.NewSectionReader(file, 0, 2<<10))
	return findSubmatch(`(?s)\A#!(.*)`, string(prefix))
}

// setCommand sets p.Command and p.emptyCommand. If runtime is not nil, command[runtimeIndex] starts it.
func (p *Program) setCommand(command []string, runtime *managedRuntime, runtimeIndex int) {
	p.Command = command
	if runtime == nil {
		return
	}
	prefix := command[:runtimeIndex+1]
	if runtime.buildOptions != nil {
		prefix = slices.Concat(prefix, runtime.buildOptions(p))
	}
	p.emptyCommand = slices.Concat(prefix, runtime.emptyProgramArgs)
	p.Command = slices.Concat(prefix, command[runtimeIndex+1:])
}

// CheckRuntime returns a *ToolError if the runtime of p cannot run even an empty program within the limits.
func (r *Runner) CheckRuntime(ctx context.Context, p *Program) error {
	if p.emptyCommand == nil {
		return nil
	}
	emptyProgram := *p
	emptyProgram.Command = p.emptyCommand
	emptyProgram.hasLaunched = new(atomic.Bool)
	var reason string
	for _, emptyProgram.Exclusive = range []bool{false, true} { // the second run confirms a failure
		result, err := r.Run(ctx, &emptyProgram, strings.NewReader(""), process.MB)
		p.RuntimeMemory = result.Memory
		switch {
		case err != nil:
			return err
		case result.Memory > p.Limits.Memory:
			reason = fmt.Sprintf("it uses %v, and the memory limit is %v", result.Memory, p.Limits.Memory)
		case result.Time > p.Limits.Time:
			reason = fmt.Sprintf("it exceeds the time limit of %v", p.Limits.Time)
		case result.ExitError != "" && p.Source != nil: // a user's command may only share the name of a runtime
			output := strings.Join(strings.Fields(string(result.Stdout)+string(result.Stderr)), " ")
			reason = Diagnostic{File: result.ExitError, Text: output}.String()
		default:
			return nil
		}
	}
	return &ToolError{fmt.Errorf("%s cannot run even an empty program: %s", text.Escape(p.emptyCommand[0]), reason)}
}
