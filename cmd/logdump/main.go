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
  logdump [command | path]        run that, then commands from the terminal or a pipe
  logdump [path] -c 'commands'    run the commands, print only their results, and exit

A path is a file, a series such as dirdat/aa, or a folder; files may be compressed
with gzip, zstd or bzip2. With -c, the path - is standard input.

Flags:
%s
Exit status: 0; 1 if a command of a script failed; 2 for bad flags;
3 for a finding, such as a fault, a pending change or a difference;
130 after a signal; 141 if stdout was closed.

"logdump -c help" lists the commands.
`

func main() {
	limitCores()
	limitMemory()
	widenStdout()
	os.Exit(int(run()))
}

func run() commands.Status {
	flags := pflag.NewFlagSet("logdump", pflag.ContinueOnError)
	lines := flags.StringArrayP("command", "c", nil, "a `line` of commands; may be repeated")
	showVersion := flags.Bool("version", false, "print the version")
	showHelp := flags.BoolP("help", "h", false, "print this text")
	shell := repl.New(version)

	// After a command, "-1" is its argument. After a path, flags go on.
	flags.SetInterspersed(false)
	err := flags.Parse(os.Args[1:])
	if err == nil && flags.NArg() > 0 && (!shell.StartsWithCommand(flags.Arg(0)) || slices.Contains(flags.Args(), "-c") || slices.Contains(flags.Args(), "--help")) {
		flags.SetInterspersed(true)
		err = flags.Parse(flags.Args())
	}
	switch first := shell.CommandLine(flags.Args()); {
	case err != nil:
		fmt.Fprintf(os.Stderr, "Error: %s; see logdump --help\n", err)
		return commands.Misuse
	case *showHelp:
		fmt.Printf(usage, flags.FlagUsages())
	case *showVersion:
		fmt.Println("logdump", version)
	case *lines != nil:
		shell.RunLines(append([]string{first}, *lines...))
	default:
		if err := shell.Read(first); err != nil {
			fmt.Fprintln(os.Stderr, "Error:", err)
			return commands.Failure
		}
	}
	return shell.Close()
}
