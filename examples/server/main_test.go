package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func newServer(t *testing.T) *httptest.Server {
	server := httptest.NewServer(ocltest.Must(newHandler(ocltest.Open(t, oclrun.Config{MaxCalls: 1}), 32))(t))
	t.Cleanup(server.Close)
	return server
}

// get returns the body of an answer, or what went wrong.
func get(ctx context.Context, url string) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err.Error()
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(string(body))
}

// wantDisc checks the answer for one step, after which the points within 2 of the origin are left.
func wantDisc(t *testing.T, answer string) {
	if got, err := strconv.ParseFloat(answer, 64); err != nil || math.Abs(got-4*math.Pi) > 0.2 {
		t.Errorf("got %q, want about 4π", answer)
	}
}

func TestAnswers(t *testing.T) {
	server := newServer(t)
	wantDisc(t, get(t.Context(), server.URL+"/area?steps=1"))
	ocltest.WantText(t, get(t.Context(), server.URL+"/area?steps=many"), fmt.Sprint("steps must be from 0 to ", maxSteps))
}

// One kernel is held on the device while 70 clients come and give up. The next client then waits for that kernel alone.
func TestAbandonedRequestsDoNotReachTheDevice(t *testing.T) {
	const abandoned = 70
	server := newServer(t)
	await := func(running, waiting, failures int64) {
		var s oclrun.Stats
		if !ocltest.Eventually(func() bool {
			ocltest.Check(t, json.Unmarshal([]byte(get(t.Context(), server.URL+"/stats")), &s))
			return s.Running == running && s.Waiting == waiting && s.Failures == failures
		}) {
			t.Errorf("got %+v; want %d running, %d waiting and %d failures", s, running, waiting, failures)
		}
	}
	var launches atomic.Int64
	kernelEnds := make(chan struct{})
	defer ocltest.Faults.FailCalls(func(call string) cl.Status {
		if call == "clEnqueueNDRangeKernel" && launches.Add(1) == 1 {
			<-kernelEnds
		}
		return cl.Success
	})()

	var clients sync.WaitGroup
	patient := func() { wantDisc(t, get(t.Context(), server.URL+"/area?steps=1")) }
	clients.Go(patient)
	await(1, 0, 0)
	impatient, giveUp := context.WithCancel(t.Context())
	for range abandoned {
		clients.Go(func() { get(impatient, server.URL+"/area?steps=100000") })
	}
	await(1, abandoned, 0)
	clients.Go(patient)
	await(1, abandoned+1, 0)
	giveUp()
	await(1, 1, abandoned)
	close(kernelEnds)
	clients.Wait()
	ocltest.WantEqual(t, []int64{launches.Load()}, []int64{2})
}
