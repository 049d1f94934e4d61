package cli

import (
	"os"
	"syscall"
)

// isTerminal calls GetConsoleMode, because Stat cannot distinguish a console from NUL.
func isTerminal(stream any) bool {
	file, isFile := stream.(*os.File)
	var mode uint32
	return isFile && syscall.GetConsoleMode(syscall.Handle(file.Fd()), &mode) == nil
}
