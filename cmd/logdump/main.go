// Logdump reads Oracle GoldenGate trail files.
package main

import (
	"fmt"
	"os"
	"slices"
	_ "time/tzdata" // zone names work where the system has no zone files

	"github.com/spf13/pflag"

	"logdump/commands"
	"logdump/repl"
)

// version is set by the Makefile.
var version = "development"

const usage = `Reads Oracle GoldenGate trail files.

Usage:
  logdump path question           answer it and exit; the path may also follow the question's name
  logdump [path]                  take commands from the terminal or a pipe
  logdump [path] -c 'commands'    run the commands, print only their results, and exit

Examples:
  logdump dirdat/aa diagnose dirrpt/RSALES.rpt
  logdump dirdat/aa list table ORDERS from 09:10 until 09:30
  logdump dirdat/aa export undo transaction 1:5432

A path is a file, a series such as dirdat/aa, or a folder; files may be compressed
with gzip, zstd or bzip2. With a question or -c, the path - is standard input.

Flags:
  -c, --command line   a line of commands; may be repeated
  -h, --help           print this text
      --version        print the version

Exit status: 0; 1 if a command of a script failed; 2 for bad flags;
3 for a finding, such as a fault, a pending change or a difference;
130 after a signal; 141 if stdout was closed.
"logdump -c help" lists the commands.
`

func main() {
	limitCores()
	limitMemory()
	delayFirstCollection()
	widenStdout()
	os.Exit(int(run()))
}

func run() commands.Status {
	flags := pflag.NewFlagSet("logdump", pflag.ContinueOnError)
	lines := flags.StringArrayP("command", "c", nil, "")
	showVersion := flags.Bool("version", false, "")
	showHelp := flags.BoolP("help", "h", false, "")
	shell := repl.New(version)
	// After a command, "-1" is its argument. After a path, flags go on.
	flags.SetInterspersed(false)
	err := flags.Parse(os.Args[1:])
	hasLaterFlag := slices.Contains(flags.Args(), "-c") || slices.Contains(flags.Args(), "--help")
	if err == nil && (hasLaterFlag || !shell.HasCommand(flags.Args()[:firstFlag(flags.Args())])) {
		flags.SetInterspersed(true)
		err = flags.Parse(flags.Args())
	}
	switch first, once := shell.CommandLine(flags.Args()); {
	case err != nil:
		fmt.Fprintf(os.Stderr, "Error: %s; see logdump --help\n", err)
		return commands.Misuse
	case *showHelp:
		fmt.Print(usage)
	case *showVersion:
		fmt.Println("logdump", version)
	case *lines != nil:
		shell.RunLines(append([]string{first}, *lines...))
	case once:
		shell.RunOnce(first)
	default:
		if err := shell.Read(first); err != nil {
			fmt.Fprintln(os.Stderr, "Error:", err)
			return commands.Failure
		}
	}
	return shell.Close()
}

// firstFlag returns the place of the first argument that looks like a flag, or the number of arguments.
func firstFlag(args []string) int {
	for i, arg := range args {
		if len(arg) > 1 && arg[0] == '-' {
			return i
		}
	}
	return len(args)
}
