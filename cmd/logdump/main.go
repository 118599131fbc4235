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
	enlargeStdoutPipe()
	os.Exit(int(run()))
}

func run() commands.Status {
	flags := pflag.NewFlagSet("logdump", pflag.ContinueOnError)
	lines := flags.StringArrayP("command", "c", nil, "")
	showVersion := flags.Bool("version", false, "")
	showHelp := flags.BoolP("help", "h", false, "")
	shell := repl.New(version)
	err := parseFlags(flags, shell)
	firstLine, runsOnce := shell.CommandLine(flags.Args())
	switch {
	case err != nil:
		fmt.Fprintf(os.Stderr, "Error: %s; see logdump --help\n", err)
		return commands.Misuse
	case *showHelp:
		fmt.Print(usage)
	case *showVersion:
		fmt.Println("logdump", version)
	case *lines != nil:
		shell.RunLines(append([]string{firstLine}, *lines...))
	case runsOnce:
		shell.RunOnce(firstLine)
	default:
		if err := shell.Read(firstLine); err != nil {
			fmt.Fprintln(os.Stderr, "Error:", err)
			return commands.Failure
		}
	}
	return shell.Close()
}

// parseFlags reads the flags before the first path or command, and then any later ones. After a
// command, a word such as -1 is its argument, so the rest is left alone unless it has a flag of ours.
func parseFlags(flags *pflag.FlagSet, shell *repl.Shell) error {
	flags.SetInterspersed(false)
	if err := flags.Parse(os.Args[1:]); err != nil {
		return err
	}
	rest := flags.Args()
	isOurs := func(arg string) bool { return arg == "-c" || arg == "--command" || arg == "--help" }
	if shell.HasCommand(rest[:firstFlag(rest)]) && !slices.ContainsFunc(rest, isOurs) {
		return nil
	}
	flags.SetInterspersed(true)
	return flags.Parse(rest)
}

// firstFlag returns the index of the first argument that looks like a flag, or the number of arguments.
func firstFlag(args []string) int {
	for i, arg := range args {
		if len(arg) > 1 && arg[0] == '-' {
			return i
		}
	}
	return len(args)
}
