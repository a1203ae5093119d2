package num

// A source is real. This file runs Eval and the reductions as scripts where complex numbers take part.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/expr"
)

// doOr is do, but calls asScript instead if work finds complex numbers.
func doOr(asScript func() error, rt *oclrun.Runtime, function string, work func(operation) error) error {
	passedOn := false
	err := begin(context.Background(), rt, function, func(op operation) error {
		err := work(op)
		if passedOn = errors.Is(err, errComplex); passedOn {
			op.Discard()
			return nil
		}
		return op.End(err)
	})
	if passedOn {
		return asScript()
	}
	return err
}

// runWithin runs a template for expr.ParseWithin, whose own variables are in own.
func runWithin(rt *oclrun.Runtime, function, template string, src Expression, own Vars) error {
	vars := make(Vars, len(src.vars)+len(own))
	maps.Copy(vars, src.vars)
	for name, value := range own {
		vars[expr.Own+name] = value
	}
	return runScript(context.Background(), rt, function, scriptText{src.code, template}, vars)
}

func evalAsScript(rt *oclrun.Runtime, dst any, code string, vars Vars) error {
	return runWithin(rt, "Eval", "dst = src", Expression{code, vars}, Vars{"dst": dst})
}

// reductionTemplates set value to the result of each Op. In a norm, no square overflows.
var reductionTemplates = map[builtin]string{
	OpSum: "value := sum(src)", OpMin: "value := min(src)", OpMax: "value := max(src)", OpMean: "value := mean(src)",
	OpArgMin: "value := argmin(src)", OpArgMax: "value := argmax(src)", OpVariance: "value := var(src)",
	OpNorm: `top := any(src == src) ? max(abs(src)) : sum(abs(src))
		value := top > 0 && isfinite(top) ? top * sqrt(sum(pow(abs(src) / top, 2))) : top`,
}

func reduceAsScript[T summable](rt *oclrun.Runtime, function string, result *T, v any, how Op) error {
	name, isBuiltin := how.(builtin)
	src, isExpression := v.(Expression) // whose value may be real
	if !isBuiltin || !isExpression && name != OpNorm && !compute.IsComplex(reflect.TypeFor[T]()) {
		return errorOf(function, errComplex)
	}
	if !isExpression {
		src = Expression{"src", Vars{"src": v}}
	}
	template, fits := reductionTemplates[name]+"; result = value", true
	results := []T{0}
	own := Vars{"result": &results[0], "fits": &fits}
	if kind := compute.KindFor[T](); kind.IsInteger() {
		template += "; fits = result == value"
	} else if deviceOf(rt).CheckKind(kind) == nil { // as an array it widens the type in which floats are added
		own["result"] = results
	}
	err := runWithin(rt, function, template, src, own)
	if err == nil && !fits {
		err = errorOf(function, fmt.Errorf("the result does not fit in %v; ask for a type that holds it", reflect.TypeFor[T]()))
	}
	if err == nil {
		*result = results[0]
	}
	return err
}
