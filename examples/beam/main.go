// Beam prices a European call option at several volatilities, by simulation, as an Apache Beam pipeline. The paths are divided
// into shards, and each worker simulates the shards that it is given on its own device.
package main

import (
	"context"
	"flag"
	"fmt"
	"math"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // Deprecated, but it opens no port.
)

var (
	// The default is not Prism, Beam's newer local runner, because that listens on every network interface.
	runner = flag.String("runner", "direct", "the Beam runner; flink and dataflow need the build tag cluster")
	output = flag.String("output", "", "the file to write: a line of volatility, price and standard error for each volatility")
	count  = flag.Uint("shards", 8, "the number of shards for each volatility")
	seed   = flag.Uint("seed", 1, "the seed of the random numbers")
)

// A worker is another process of this program, and finds the pipeline's functions by name.
func init() {
	register.Function1x3(simulateShard)
	register.Function2x1(formatEstimate)
	register.Iter1[Tally]()
}

func main() {
	flag.Parse()
	beam.Init() // in a worker, this does not return
	ctx := context.Background()
	if *output == "" {
		log.Exit(ctx, "name the file to write with -output")
	}
	if *count == 0 || *count > math.MaxUint32/uint(len(volatilities)) || *seed > math.MaxUint32 {
		log.Exit(ctx, "-shards must be at least 1; the seed and the number of all shards must fit in 32 bits")
	}
	pipeline, scope := beam.NewPipelineWithRoot()
	textio.Write(scope, *output, sweep(scope, plan(uint32(*seed), int(*count))))
	if _, err := beam.Run(ctx, *runner, pipeline); err != nil {
		log.Exit(ctx, err)
	}
}

// sweep adds the simulation of the shards to a pipeline, and returns a line of text for each volatility.
func sweep(scope beam.Scope, shards []Shard) beam.PCollection {
	// Without Reshuffle, a runner may simulate all the shards on the worker that made the list.
	spread := beam.Reshuffle(scope, beam.CreateList(scope, shards))
	tallies := beam.ParDo(scope, simulateShard, spread)
	return beam.ParDo(scope, formatEstimate, beam.GroupByKey(scope, tallies))
}

func simulateShard(shard Shard) (volatility float64, _ Tally, _ error) {
	tally, err := simulate(shard)
	return shard.Volatility, tally, err
}

func formatEstimate(volatility float64, next func(*Tally) bool) string {
	var tallies []Tally
	for tally := (Tally{}); next(&tally); {
		tallies = append(tallies, tally)
	}
	price, standardError := estimate(tallies)
	return fmt.Sprint(volatility, price, standardError)
}
