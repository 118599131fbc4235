//go:build !linux

package main

// widenStdout does nothing, as only Linux lets a program choose the size of a pipe.
func widenStdout() {}
