package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
)

// bench and tune measure in a child process, which runs the same command line. The parent never loads a driver, so it
// keeps the results whatever a kernel or a driver does. The child is in a process group of its own: a terminal's Ctrl-C
// would otherwise kill the linker that PoCL has started, at which PoCL aborts.
//
// The parent writes an order to a pipe and keeps that open; its closing, for whatever reason, ends the child. The child
// answers with messages among its output, each marked by a random word that no kernel would print.

// markVariable holds that word, and makes a process a child.
const markVariable = "OCLRUN_CHILD_MARK"

// grace is how long a child that is told to end may take to finish with its store.
const grace = 500 * time.Millisecond

// An order is what a child needs beside the command line: how far its search has got.
type order struct {
	Trials []bench.Trial
	Spent  time.Duration
}

// A message has one of its pointers or its Note set. With none, it says that what had begun is over.
type message struct {
	Note   string        `json:",omitempty"`
	Begin  *bench.Trial  `json:",omitempty"` // a build or a run begins; see supervise.Supervisor
	Trial  *bench.Trial  `json:",omitempty"`
	Result *bench.Result `json:",omitempty"`
	End    *ending       `json:",omitempty"`

	// These come with a Trial or a Result, and are as in bench.Progress and bench.Tuning.
	Done, Total, Allowed int    `json:",omitempty"`
	Best                 string `json:",omitempty"`
}

// An ending is the outcome of a child's command.
type ending struct {
	Failure    string
	DeviceLost bool
}

func (e *ending) Error() string { return e.Failure }

// A parent is the process that has started this one.
type parent struct {
	order
	mark string
}

func (p *parent) send(m message) {
	text, err := json.Marshal(m)
	if err != nil {
		text, _ = json.Marshal(message{End: &ending{Failure: err.Error()}})
	}
	fmt.Printf("%s%s\n", p.mark, text) // if that fails the parent is gone, which ends this process
}

// A child is caught before main, so that a test's binary can be one too.
func init() {
	if mark := os.Getenv(markVariable); mark != "" {
		serve(&parent{mark: mark})
		os.Exit(0)
	}
}

// serve is the whole life of a child.
func serve(p *parent) {
	orders := ordersPipe()
	ctx, cancel := context.WithCancel(context.Background())
	err := json.NewDecoder(orders).Decode(&p.order)
	go func() {
		_, _ = io.Copy(io.Discard, orders)
		cancel()
		time.Sleep(grace)
		killGroup(os.Getpid())
	}()
	if err == nil {
		a := &app{stdout: os.Stdout, stderr: os.Stderr, args: os.Args[1:], parent: p}
		err = a.execute(ctx)
	}
	end := ending{DeviceLost: errors.Is(err, oclrun.ErrDeviceLost)}
	if err != nil {
		end.Failure = explain(err)
	}
	p.send(message{End: &end})
}

// A death is the end of a child that has not finished its command.
type death struct {
	during  *bench.Trial  // what it had begun, if anything
	timeout time.Duration // that it has outlasted, or else 0
	state   string
}

func (d *death) Error() string {
	if d.timeout > 0 {
		return fmt.Sprintf("timed out: it has not ended within %v; if it is only slow, raise --timeout, with --fresh for a --store", d.timeout)
	}
	return fmt.Sprintf("the process has crashed (%s); oclrun run finds a write outside an argument", d.state)
}

// delegate runs the command in a child, and gives handle its trials and results. With a timeout, whatever the child
// begins must end within it. The error is the context's, an *ending or a *death, unless the child could not be started.
func (a *app) delegate(ctx context.Context, o order, timeout time.Duration, handle func(message)) error {
	c, err := startChild(a.args, o)
	if err != nil {
		return fmt.Errorf("starting the process that measures: %w", err)
	}
	err = a.follow(ctx, c, timeout, handle)
	state := c.stop()
	if d := new(*death); errors.As(err, d) {
		(*d).state = state
	}
	return err
}

// ticksInTimeout divides a timeout. Ticks are counted, rather than time, since none come while the command is suspended.
const ticksInTimeout = 10

func (a *app) follow(ctx context.Context, c *child, timeout time.Duration, handle func(message)) error {
	var begun *bench.Trial
	tick, silence := max(timeout/ticksInTimeout, time.Millisecond), 0
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			// One tick more, since a child tells of a trial's runs only once in a tick.
			if silence++; timeout > 0 && begun != nil && silence > ticksInTimeout {
				return &death{during: begun, timeout: timeout}
			}
		case line, open := <-c.lines:
			if !open {
				return &death{during: begun}
			}
			printed, text, marked := bytes.Cut(line, []byte(c.mark))
			if len(printed) > 0 { // by a kernel or a driver
				_, _ = a.stderr.Write(printed)
			}
			var m message
			switch {
			case !marked:
			case json.Unmarshal(text, &m) != nil:
				return &death{during: begun}
			case m.End != nil && m.End.Failure == "":
				return nil
			case m.End != nil:
				return m.End
			case m.Note != "":
				a.note(m.Note)
			default:
				begun, silence = m.Begin, 0
				ticker.Reset(tick)
				handle(m)
			}
		}
	}
	return ctx.Err()
}

// A child is a process that this one has started.
type child struct {
	cmd            *exec.Cmd
	mark           string
	orders, output *os.File
	lines          chan []byte // of its output; closed at the end of that
}

func startChild(args []string, o order) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{cmd: exec.Command(self, args...), mark: rand.Text(), lines: make(chan []byte)}
	// Go's stacks say nothing of a kernel's crash. The user's own GOTRACEBACK comes later, and wins.
	c.cmd.Env = append(append([]string{"GOTRACEBACK=none"}, os.Environ()...), markVariable+"="+c.mark)
	childsOrders, orders, ordersErr := os.Pipe()
	output, childsOutput, outputErr := os.Pipe()
	c.orders, c.output, c.cmd.Stdout, c.cmd.Stderr = orders, output, childsOutput, childsOutput
	detach(c.cmd, childsOrders)
	if err = errors.Join(ordersErr, outputErr); err == nil {
		err = c.cmd.Start()
	}
	childsOrders.Close()
	childsOutput.Close()
	if err != nil {
		orders.Close()
		output.Close()
		return nil, err
	}
	go c.read()
	_ = json.NewEncoder(orders).Encode(o) // a child that has not taken it is seen to die
	return c, nil
}

func (c *child) read() {
	defer close(c.lines)
	for r := bufio.NewReader(c.output); ; {
		line, err := r.ReadBytes('\n')
		if c.lines <- line; err != nil {
			return
		}
	}
}

// stop ends the child and whatever that has started, and says how it has ended.
func (c *child) stop() string {
	c.orders.Close()
	ended := make(chan struct{})
	go func() {
		for range c.lines { //nolint:revive // what it says now is dropped
		}
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(grace):
	}
	killGroup(c.cmd.Process.Pid) // before the wait, after which the id may be another's
	_ = c.cmd.Wait()
	c.output.Close()
	return c.cmd.ProcessState.String()
}
