// Server answers HTTP requests with a kernel, and stays responsive under overload: one request is on the device at a time, the
// rest wait in order, and those whose clients have given up never reach it.
//
//	curl 'localhost:8080/area?steps=1000'
//	curl localhost:8080/stats
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

// source counts, for each row of a grid over [-2, 2]², the points that stay in the Mandelbrot set for the given steps.
const source = `kernel void inside(global int *counts, int steps) {
	const int side = get_global_size(0), row = get_global_id(0);
	for (int column = 0; column < side; column++) {
		const float2 c = (float2)(column + 0.5f, row + 0.5f) * 4 / side - 2;
		float2 z = 0;
		for (int step = 0; step < steps && dot(z, z) <= 4; step++)
			z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
		counts[row] += dot(z, z) <= 4;
	}
}`

const (
	maxSteps = 100_000
	patience = 30 * time.Second // how long a request may wait for the device
)

func main() {
	address := flag.String("listen", "localhost:8080", "the address to listen on")
	flag.Parse()
	rt, err := oclrun.Open(oclrun.Config{MaxCalls: 1})
	if err != nil {
		log.Fatal(err)
	}
	handler, err := newHandler(rt, 512)
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Addr: *address, Handler: handler, ReadHeaderTimeout: patience}
	log.Fatal(server.ListenAndServe())
}

// newHandler serves estimates from a grid of side × side points.
func newHandler(rt *oclrun.Runtime, side int) (http.Handler, error) {
	inside, err := rt.Kernel(source, "")
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /area", func(w http.ResponseWriter, r *http.Request) {
		steps, err := strconv.Atoi(r.FormValue("steps"))
		if err != nil || steps < 0 || steps > maxSteps { // a kernel cannot be stopped, so its work must be bounded
			http.Error(w, fmt.Sprint("steps must be from 0 to ", maxSteps), http.StatusBadRequest)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), patience) // the request's context ends if its client goes away
		defer cancel()
		counts := make([]int32, side)
		switch err := oclrun.RunContext(ctx, inside, side, ocl.Out(counts), steps); {
		case err == nil:
			fmt.Fprintf(w, "%.2f\n", area(counts))
		case errors.Is(err, ctx.Err()):
			http.Error(w, "the device is busy", http.StatusServiceUnavailable)
		default:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	mux.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(rt.Stats()) // it fails only if the client has gone
	})
	return mux, nil
}

func area(counts []int32) float64 {
	points := 0
	for _, n := range counts {
		points += int(n)
	}
	return 16 * float64(points) / float64(len(counts)*len(counts))
}
