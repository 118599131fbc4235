//go:build !linux

package main

// enlargeStdoutPipe does nothing, as only Linux lets a program choose the size of a pipe.
func enlargeStdoutPipe() {}
