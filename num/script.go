package num

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute/compiled"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/script"
)

// Do runs a script: statements in index notation, on lines or between semicolons.
//
//	top[r] := max[c](x[r,c])
//	e[r,c] := exp(x[r,c] - top[r])
//	y[r,c]  = e[r,c] / sum[k](e[r,k])
//
// = and += write a variable of vars, and := defines a temporary. A name in brackets on the left, or in a reduction's, that is no
// variable is an index, and runs over the axes that it subscripts. The right sides are expressions as for [Eval]. The manual's
// page on scripts has the whole language.
//
// The statements are fused into few kernels, which are built once: new sizes and numbers seldom build any. A mistake that
// the shapes decide is reported before anything is written. If ctx ends before the first launch nothing is changed, and after
// it the script runs to its end.
func Do(ctx context.Context, rt *oclrun.Runtime, script string, vars Vars) error {
	return runScript(ctx, rt, "Do", scriptText{code: script}, vars)
}

func runScript(ctx context.Context, rt *oclrun.Runtime, function string, text scriptText, vars Vars) error {
	return begin(ctx, rt, function, func(op operation) error {
		x, err := op.prepare(text, vars)
		if err == nil {
			err = x.use()
		}
		if err == nil {
			err = x.run()
		}
		return x.end(op.End(err))
	})
}

// Start is [Do] without the wait, as oclrun.StartContext is for a kernel. It checks the script, builds its kernels and takes
// the numbers in vars before it returns. The slices and pointers belong to the job until Wait reports its end.
func Start(ctx context.Context, rt *oclrun.Runtime, script string, vars Vars) (*oclrun.Job, error) {
	var job *engine.Job
	err := begin(ctx, rt, "Start", func(op operation) error {
		x, err := op.prepare(scriptText{code: script}, vars)
		switch {
		case err == nil && x.isOneLaunch(): // such jobs share their waits
			defer op.Discard()
			job, err = x.StartLaunch(ctx)
			return x.end(err)
		case err == nil:
			err = x.use()
		}
		if err != nil {
			return x.end(op.End(err))
		}
		job = op.Start(x.run, func(err error) error { return errorOf("Start", x.end(err)) })
		return nil
	})
	return (*oclrun.Job)(job), err
}

// Explain describes what [Do] would do: the shapes, the kernels and the scratch memory. It builds and runs nothing. The text is
// for people, and its form may change.
func Explain(rt *oclrun.Runtime, script string, vars Vars) (text string, err error) {
	err = begin(context.Background(), rt, "Explain", func(op operation) error {
		defer op.Discard()
		x, err := op.compile(scriptText{code: script}, vars)
		if err == nil {
			text = x.Plan.String()
		}
		return x.end(err)
	})
	return text, err
}

// A scriptText is a script or, if it has a template, an expression for expr.ParseWithin.
type scriptText struct{ code, template string }

// A parsedScript says, for each of a script's names, what its value must be ready for.
type parsedScript struct {
	*expr.Script
	written, structural []bool
	isExpression        bool // so a Buffer of one element is no scalar
}

func (t scriptText) parse() (_ *parsedScript, err error) {
	p := &parsedScript{isExpression: t.template != ""}
	if t.template == "" {
		p.Script, err = expr.ParseScript(t.code)
	} else {
		p.Script, err = expr.ParseWithin(t.template, t.code)
	}
	if err != nil {
		return nil, err
	}
	structural, written := script.Structural(p.Script), map[string]bool{}
	for _, s := range p.Statements {
		written[s.Target.Text()] = written[s.Target.Text()] || s.Operator != ":="
	}
	for _, name := range p.Names {
		p.written, p.structural = append(p.written, written[name]), append(p.structural, structural[name])
	}
	return p, nil
}

// A planKey is all that a plan depends on.
type planKey struct {
	script    *parsedScript
	device    script.Device
	variables string
}

// compile returns an execution that has its plan.
func (op operation) compile(text scriptText, vars Vars) (*execution, error) {
	x := executions.Get().(*execution)
	x.Op = op.Op
	parsed, err := engine.Memo(op.Operation, text, scriptText.parse)
	if err == nil {
		err = x.bind(parsed, vars)
	}
	if err != nil {
		return x, err
	}
	x.Plan, err = engine.Memo(op.Operation, planKey{parsed, compiled.DeviceOf(op.Op), script.Key(x.variables)}, func(key planKey) (*script.Plan, error) {
		return script.Compile(parsed.Script, slices.Clone(x.variables), slices.Collect(maps.Keys(vars)), key.device)
	})
	return x, err
}

// prepare returns an execution that is ready to run. It returns one with an error too, for its end.
func (op operation) prepare(text scriptText, vars Vars) (*execution, error) {
	x, err := op.compile(text, vars)
	if err == nil {
		err = x.checkNumbers()
	}
	if err == nil {
		err = x.sizeResults()
	}
	if err == nil {
		err = x.Build()
	}
	return x, err
}

func variableError(name string, value any, err error) error {
	return fmt.Errorf("%s (%T): %w", name, value, err)
}
