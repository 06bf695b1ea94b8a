// Package steptest is the oracle of the marks. It single-steps kernels in a child process, and checks at every
// instruction that the marks' rule gives the caller's true return address, stack pointer and frame pointer.
//
// The child is the running test, started again. On linux/amd64 it is traced with ptrace, and on linux/arm64
// through the gdb stub of qemu-aarch64. Where neither can be had, the test is skipped.
package steptest
