package process

// Programs are started by a supervisor: a copy of this executable that does nothing
// else, for as long as its standard input stays open. This has three benefits:
//
//   - On Linux a child's peak memory starts from its parent's, and a supervisor's
//     stays small regardless of how many boards the client has loaded.
//   - Every descendant of a supervisor belongs to one run, so a process that
//     detaches itself is still timed, measured and killed.
//   - However the client exits, the supervisor reads EOF and kills the program.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

// A request describes one run. It is sent as JSON, in which only a []byte preserves invalid UTF-8.
type request struct {
	Command
	Path, Dir []byte // Dir, Args and Env shadow those of Command
	Args, Env [][]byte

	InitialSize Bytes // of Command.Files
	DiskLimit   Bytes // for all outputs together
}

type reply struct {
	Result
	StartFailure    string // why the program did not start
	IsSegfault      bool
	Stack           Bytes // Command.Stack, clamped to the hard limit, which is under 64 MB on macOS
	UsedGracePeriod bool  // it exited by itself, but would have been killed without launchGracePeriod
}

// convertSlice converts between []string and [][]byte.
func convertSlice[To, From string | []byte](values []From) []To {
	var convertedValues []To
	for _, value := range values {
		convertedValues = append(convertedValues, To(value))
	}
	return convertedValues
}

// supervisorName is the os.Args[0] that makes the executable run as a supervisor.
const supervisorName = "knightpath-supervisor"

// Any executable that uses a Runner, a test too, must be able to serve as its supervisor.
func init() {
	if len(os.Args) == 2 && os.Args[0] == supervisorName {
		debug.SetGCPercent(10)
		runtime.GOMAXPROCS(2)
		reserveThreads(6)
		serveRequests(runDir(os.Args[1]), os.Stdin, os.Stdout)
		os.Exit(0)
	}
}

// serveRequests runs each request from input until EOF, which also kills the current run.
func serveRequests(dir runDir, input io.Reader, replies io.Writer) {
	// Confinement is irreversible, so confined programs start from a thread of their own.
	requestsByConfinement := map[bool]chan *request{false: make(chan *request), true: make(chan *request)}
	var workers sync.WaitGroup
	defer workers.Wait()
	for isConfined, requests := range requestsByConfinement {
		defer close(requests)
		workers.Go(func() {
			if isConfined {
				confineThread(dir)
			}
			for req := range requests {
				json.NewEncoder(replies).Encode(req.runProgram(dir, requests))
			}
		})
	}
	decoder := json.NewDecoder(input)
	for req := new(request); decoder.Decode(req) == nil; req = new(request) {
		requestsByConfinement[req.IsConfined] <- req
	}
}

// A supervisor is the client's handle of a supervisor process.
type supervisor struct {
	runDir
	scratchInfo os.FileInfo // of the directory that the supervisor's Landlock rule refers to
	cmd         *exec.Cmd
	requests    io.WriteCloser
	replies     *json.Decoder
}

func startSupervisor(parentDir string) (*supervisor, error) {
	dir, err := os.MkdirTemp(parentDir, "run")
	s := &supervisor{runDir: runDir(dir)}
	if err == nil {
		err = os.Mkdir(s.getScratchDir(), 0o777)
	}
	if err != nil {
		return nil, NewTempDirError(err)
	}
	s.scratchInfo, _ = os.Lstat(s.getScratchDir())
	executable, executableErr := os.Executable()
	s.cmd = &exec.Cmd{Path: executable, Args: []string{supervisorName, dir}, SysProcAttr: newProcessGroupAttr()}
	requests, requestsErr := s.cmd.StdinPipe()
	replies, repliesErr := s.cmd.StdoutPipe()
	if err := cmp.Or(executableErr, requestsErr, repliesErr, s.cmd.Start()); err != nil {
		return nil, fmt.Errorf("cannot start supervisor process %q: %w", executable, err)
	}
	s.requests = requests
	s.replies = json.NewDecoder(replies)
	return s, nil
}

// stop blocks until s and all its descendants have exited, and removes its directory.
func (s *supervisor) stop() {
	s.requests.Close()
	s.cmd.Wait()
	os.RemoveAll(string(s.runDir))
}

// isScratchDirIntact reports whether no run has replaced the scratch directory or changed its mode.
func (s *supervisor) isScratchDirIntact() bool {
	info, err := os.Lstat(s.getScratchDir())
	return err == nil && os.SameFile(info, s.scratchInfo) && info.Mode() == s.scratchInfo.Mode()
}

func (s *supervisor) runCommand(ctx context.Context, c Command, input io.ReadSeeker) (reply, error) {
	path, err := exec.LookPath(c.Args[0])
	if err != nil {
		return reply{}, &StartError{errors.Unwrap(err)}
	}
	req := request{Command: c, Path: []byte(path), Dir: []byte(c.Dir), Args: convertSlice[[]byte](c.Args)}
	scratchDir := s.getScratchDir()
	if c.UseScratchDir {
		req.Dir = []byte(scratchDir)
	}
	env := slices.Concat(c.Env, []string{"TMPDIR=" + scratchDir, "TMP=" + scratchDir, "TEMP=" + scratchDir})
	req.Env = convertSlice[[]byte]((&exec.Cmd{Env: env}).Environ()) // removes duplicates, keeping the last value
	for _, file := range c.Files {
		req.InitialSize += Bytes(len(file.Data))
	}
	if err := s.writeInputs(c.Files, input); err != nil {
		return reply{}, NewTempDirError(err)
	}
	req.DiskLimit = getFreeSpace(string(s.runDir)) / 8 * 7 // the rest is for the file system's overhead

	stopAfterFunc := context.AfterFunc(ctx, func() { s.requests.Close() })
	json.NewEncoder(s.requests).Encode(req) // a write error is detected as a missing reply
	var response reply
	err = s.replies.Decode(&response)
	isCanceled := !stopAfterFunc() // unlike a check of ctx.Err, this rules out a later Close
	switch {
	case isCanceled:
		return response, ctx.Err()
	case err != nil:
		err = fmt.Errorf("supervisor process (pid %d) exited before replying: %w", s.cmd.Process.Pid, err)
		return response, &SupervisorError{err}
	case response.StartFailure != "":
		return response, &StartError{errors.New(response.StartFailure)}
	}
	const stderrExcerptSize = 512 << 10
	response.Stdout = readHeadTail(s.getStreamPath("stdout"), int64(req.StdoutLimit), 0)
	response.Stderr = readHeadTail(s.getStreamPath("stderr"), stderrExcerptSize, stderrExcerptSize)
	response.Stderr = bytes.ReplaceAll(response.Stderr, []byte(scratchDir+string(filepath.Separator)), nil)
	const blockSize = 512 // output truncated by a full disk is a multiple of this size
	isComplete := response.ExitError == "" && len(response.Stdout)%blockSize != 0 && !response.WroteFiles
	if response.ExceededOutput != "" || isComplete {
		return response, nil
	}
	return response, CheckDiskSpace(string(s.runDir), 16<<10)
}
