package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun"
)

const (
	spot, strike = 100.0, 105.0
	rate         = 0.05 // for the one year that the option runs

	items, pathsPerItem = 1024, 64 // of one shard
)

var volatilities = []float64{0.1, 0.2, 0.3, 0.4}

//go:embed payoffs.cl
var payoffs string

// A Shard is the work of one kernel call. Its random numbers depend on Seed and Number alone.
type Shard struct {
	Seed, Number uint32
	Volatility   float64
}

// A Tally has the sum of one shard's payoffs, and the sum of their squares.
type Tally struct {
	Shard        uint32
	Sum, Squares float64
}

// plan returns count shards for each volatility, all with different numbers.
func plan(seed uint32, count int) (shards []Shard) {
	for _, volatility := range volatilities {
		for range count {
			shards = append(shards, Shard{seed, uint32(len(shards)), volatility})
		}
	}
	return shards
}

// simulate runs a shard on this process's default device. The first call opens the device and builds the kernel.
func simulate(shard Shard) (Tally, error) {
	sums, squares := make([]float32, items), make([]float32, items)
	err := oclrun.Run(payoffs, items, sums, squares, shard.Seed, shard.Number, pathsPerItem, spot, strike, rate, shard.Volatility)
	if err != nil {
		return Tally{}, fmt.Errorf("shard %d: %w", shard.Number, err)
	}
	// The long sums are made here, so the device needs no doubles.
	tally := Tally{Shard: shard.Number}
	for i := range items {
		tally.Sum += float64(sums[i])
		tally.Squares += float64(squares[i])
	}
	return tally, nil
}

// estimate combines the tallies of one volatility. It sorts them first, so that their order of arrival cannot change the rounding.
func estimate(tallies []Tally) (price, standardError float64) {
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Compare(a.Shard, b.Shard) })
	var sum, squares float64
	for _, tally := range tallies {
		sum += tally.Sum
		squares += tally.Squares
	}
	paths := float64(len(tallies)) * items * pathsPerItem
	price = sum / paths
	return price, math.Sqrt((squares/paths - price*price) / (paths - 1))
}
