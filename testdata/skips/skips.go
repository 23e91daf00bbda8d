// Package skips holds what kit.Unavailable and the reader of test results agree on.
package skips

// Excuse begins the message of a skip that is no failure.
const Excuse = "unavailable on this machine: "
