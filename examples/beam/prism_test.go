//go:build loopbackprism

package main

// Only the script test-prism should set this build tag: it first makes Prism listen on loopback alone.
import _ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
